"""From tokens to integers, and where a word came from."""
