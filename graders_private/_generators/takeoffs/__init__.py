"""Takeoffs: quantities and schedules worked out from plans."""
