"""Scores for any word vectors, their comparison, and the report."""

import hanvec  # noqa: F401  (it serves the names that this package had in earlier releases)
