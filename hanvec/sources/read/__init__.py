"""Read a source's files as pages of text, with one module for each kind of file."""
