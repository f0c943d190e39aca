"""MediaWiki markup to plain paragraphs. `clean.clean` runs the passes, in MediaWiki's own order."""
