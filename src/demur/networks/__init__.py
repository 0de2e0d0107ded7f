"""Networks that score the positions of one window."""
