"""What a rule may do while it is followed. Whatever is not known to be safe prevents a proof.

watch         swaps rewritten code into the rule's functions for the length of a call
rewriting     which instructions are kept, and which are handed to hooks; bytecode assembles them
hooks         what the rewritten code calls, with the operands in hand
reach         searches each value that comes from outside the call, against the lists in allowed
containers    dictionaries and sets that compare their keys, since a symbol has no hash
subclasses    the same for the user's own subclasses of dict
addresses     notices a real set whose order depends on where its members lie in memory
"""
