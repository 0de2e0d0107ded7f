"""Jobs that put many questions to a reader."""
