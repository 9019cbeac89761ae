"""Grading, the only reader of graders_private/."""
