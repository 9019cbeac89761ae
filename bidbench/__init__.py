"""A sandboxed benchmark runner for CLI agents."""
