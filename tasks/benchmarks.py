"""Gather the sets that every model is scored on, and score TF-IDF or BM25 on them."""

from hanvec import stages

with stages.running():
    stages.benchmarks(out="data/benchmarks")
