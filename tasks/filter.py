"""Keep the tokens that deserve a vector, and count the rest."""

from hanvec import stages

with stages.running():
    stages.filter_tokens("data/segmented", out="data/tokens/main")
