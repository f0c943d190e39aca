"""`python -m flows purge`: find and delete the stored copies of what a `forget` list names."""
