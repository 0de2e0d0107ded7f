"""Everything between a question and its answer. Needs no PyTorch."""
