"""Cases from a git repository's own fixes."""
