"""What is checked before any scored attempt."""
