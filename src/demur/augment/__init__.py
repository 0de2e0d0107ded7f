"""Edits that change an example and keep its label true, and word replacement."""
