"""Exports that are more than a list of vectors: for model2vec, for serving, and for a search engine."""
