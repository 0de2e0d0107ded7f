"""Dates, sums, numbers and durations: where they stand in a text, and their normal forms."""
