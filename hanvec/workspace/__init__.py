"""A workspace: its params, its stages' inputs, running DVC, and `hanvec init`."""
