"""The guards limit what a rule may do on symbols. Anything not known to be safe stops a proof.

watch         swaps rewritten code into the rule's functions for the length of a call
rewriting     decides which instructions are kept and which call a hook; bytecode assembles them
hooks         the functions that rewritten code calls with an instruction's operands
call          the state of the call under way, and the substitutes for built-in functions
reach         checks each value from outside the call against the lists in allowed
containers    dictionaries and sets that compare their keys, since a symbol has no hash
subclasses    the same for the user's own subclasses of dict
addresses     detects a real set whose order depends on where its members lie in memory
places        finds the line to name in a reason
"""
