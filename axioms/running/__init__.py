"""What `check`, `prove` and `replay` share: options, findings and the session itself."""
