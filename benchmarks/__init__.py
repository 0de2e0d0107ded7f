"""Measurements behind docs/results.md. Run each as `python -m benchmarks.NAME --help` from the repository root."""
