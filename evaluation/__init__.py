"""Scores for any word vectors, their comparison, and the report."""
