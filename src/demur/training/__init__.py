"""From labelled questions to a reader's folder."""
