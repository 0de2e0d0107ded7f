"""How a form is laid out: its lines, its labels with their values, and its boxes to tick."""
