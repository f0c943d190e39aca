"""Cut paragraphs into words."""

from hanvec import stages

with stages.running():
    stages.segment("data/converted", out="data/segmented")
