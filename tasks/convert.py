"""Convert Traditional characters to Simplified."""

from hanvec import stages

with stages.running():
    stages.convert("data/extracted", out="data/converted")
