"""Statistics, pages and exports."""
