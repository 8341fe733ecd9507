"""Loading a user's code, and running it in a child process that can be killed.

The library stops a rule that hangs in Python code. Only another process can stop one that is stuck
inside C, survive one that ends the interpreter, or keep its folder and its output to itself.
"""
