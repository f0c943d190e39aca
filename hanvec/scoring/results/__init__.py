"""Scores once they are made: their files, intervals, comparisons and summaries."""
