"""One module for each grader. Its class is the module's `GRADER`."""
