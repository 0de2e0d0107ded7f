"""Words and sentences, with their offsets."""
