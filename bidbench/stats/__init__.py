"""From the attempts of a run to its figures: rows, measures, intervals and comparisons."""
