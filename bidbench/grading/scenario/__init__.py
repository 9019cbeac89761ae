"""Grading a scenario: its end state, its calls and what the agent said."""
