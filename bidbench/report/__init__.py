"""The figures for people and other tools: pages, terminal output and exports."""
