"""A seeded double of Wikipedia's dump, of any size. It measures what a run costs, and not its quality."""
