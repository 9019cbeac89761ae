"""Grading a workspace by running its private tests."""
