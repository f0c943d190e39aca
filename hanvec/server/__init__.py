"""`hanvec serve`: the HTTP API and the explorer."""
