"""Analysis: bid tabulations, awards and quotes."""
