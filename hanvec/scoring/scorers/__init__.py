"""One module for each kind of benchmark."""
