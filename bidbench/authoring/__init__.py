"""Making and checking suites."""
