"""The sets that models are scored on: where they come from, and how they are read."""
