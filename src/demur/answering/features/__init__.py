"""What the scorer knows about candidates. Readers store a weight for each name, so a meaning never changes."""
