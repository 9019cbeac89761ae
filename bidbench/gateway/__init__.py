"""Everything between an agent and its provider."""
