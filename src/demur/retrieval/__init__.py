"""From documents to the few passages that a question is about."""
