"""Find the words of a field that the segmenter's dictionary lacks."""
