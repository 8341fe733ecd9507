"""The one engine behind `check`, audits, `measure`, `prove` and `replay`. It knows no kind."""
