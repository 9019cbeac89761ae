"""The process that starts and ends sandboxes. It has one thread and only the standard library."""
