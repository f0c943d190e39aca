"""Turn the source's files into shards of plain paragraphs, less what `redact` and `forget` remove."""

from hanvec import stages

with stages.running():
    stages.extract("data/raw", out="data/extracted")
