"""Comparisons that take hours of training: `python -m benchmarks.studies NAME`."""
