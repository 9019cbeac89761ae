"""The schedule, dispatch and one attempt."""
