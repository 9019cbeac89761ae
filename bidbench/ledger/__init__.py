"""The run folder: the only writer of evidence."""
