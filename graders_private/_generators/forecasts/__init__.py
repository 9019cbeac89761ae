"""Forecast batches, each drawn from a fictional market of its own."""
