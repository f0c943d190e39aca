"""Scores for any word vectors: benchmarks, scorers, intervals and comparisons."""
