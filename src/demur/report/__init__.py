"""Scores with their intervals, and the HTML report."""
