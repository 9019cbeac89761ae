"""Suites made from what a user already has. Each kind of input is one module."""
