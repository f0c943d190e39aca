"""From a source to paragraphs: fetch its files, read them, and clean wikitext."""
