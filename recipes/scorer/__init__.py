"""Fitting the shipped readers' scorers, and certifying their error rates."""
