"""What the graders of an answer in free text share."""
