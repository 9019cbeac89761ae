"""Asking a run's judge. It needs both a provider and the private side, so `grade` alone does it."""
