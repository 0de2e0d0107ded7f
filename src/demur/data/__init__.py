"""Examples, labelled files, documents, word vectors and downloads."""
