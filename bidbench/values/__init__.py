"""Reading one value as people write it. Each reader gives None unless it is sure."""
