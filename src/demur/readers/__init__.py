"""A reader, its answers, its folder, and ensembles of readers."""
