"""Knowledge: applying a stated specification."""
