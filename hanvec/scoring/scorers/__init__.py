"""One module for each kind of benchmark, named after it.

Each has `score(space, benchmark)`, which returns the scores and each item's outcome. Those of texts also have
`by_counting(benchmark)`, which returns the outcomes by TF-IDF or BM25.
"""
