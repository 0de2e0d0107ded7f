"""Labelled questions, predictions and judged answers, in the files that people keep them in."""
