"""`import skill`: a suite from the evals of a skill."""
