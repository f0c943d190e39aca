"""Get a source's files: from a dump site, a URL, the starter package or a local folder."""
