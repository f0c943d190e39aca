"""Files, compression, text, tables and shards. Nothing here knows of Chinese or of vectors."""
