"""Count the words of every source, and write the corpus as integers."""

from hanvec import stages

with stages.running():
    stages.encode("data/tokens", out="data/encoded")
