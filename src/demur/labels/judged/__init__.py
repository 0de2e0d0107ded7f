"""The files that predict and extract write, with the judgements that people add to them."""
