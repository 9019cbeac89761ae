"""`import dataset`: a case for each row of a table."""
