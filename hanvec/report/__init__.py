"""The page that compares the models, their cards, and their Projector files."""
