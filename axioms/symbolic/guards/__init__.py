"""What a rule may do while it is followed. Whatever is not known to be safe prevents a proof."""
