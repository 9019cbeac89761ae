"""Sources with JavaScript."""
