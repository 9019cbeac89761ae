"""A source file as the text that an agent is shown."""
