"""The one way to run a rule, for the command line and for the Python functions.

A `Request` names a rule with its options. A job, in `sessions.py`, says what to do with it, and
`run_jobs` does so. Code that the user names runs in a child process. The library stops a rule that
hangs in Python code, but only another process can stop one that is stuck inside C, survive one
that ends the interpreter, or keep its folder and its output to itself.
"""
