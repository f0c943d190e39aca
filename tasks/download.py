"""Fetch `corpus.source`: the starter corpus, a Wikipedia dump or a URL. Local files stay where they are."""

from hanvec import stages

with stages.running():
    stages.download(out="data/raw")
