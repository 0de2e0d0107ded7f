"""What `extract` looks for: fields, and the values that their types stand for."""
