"""The command that scores any word vectors."""
