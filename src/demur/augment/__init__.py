"""The four edits and word replacement."""
