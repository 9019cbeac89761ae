"""Carries a CLI's requests to a provider, and records each event before anything acts on it."""
