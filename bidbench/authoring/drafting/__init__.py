"""Drafting a scenario suite from an API, a policy and transcripts."""
