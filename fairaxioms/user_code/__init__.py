"""Running a user's rule in a child process, which can be killed.

The library stops a rule that hangs in Python code. Only another process can stop one that is stuck
inside C, or survive one that crashes the interpreter.
"""
