"""A trained model: its folder, the questions it answers, and other formats to read and write."""
