"""Attempts on a Ray cluster. Only `driver`, a process of its own, imports Ray."""
