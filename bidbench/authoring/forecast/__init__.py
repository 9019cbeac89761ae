"""Forecast batches, made from bid tabulations."""
