"""Rules that apportion: sizes go in, and whole seats come out."""
