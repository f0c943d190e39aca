"""Tuning: sentence vectors learn from a user's own documents and pairs."""
