"""A stand-in provider."""
