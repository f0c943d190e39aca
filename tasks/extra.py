"""Take one entry of `corpus.extra` from its files to tokens, so that changing it redoes no other source."""

import sys

from hanvec import stages

name = sys.argv[1]

with stages.running(), stages.extra_source(name) as steps:
    stages.download(steps / "raw", name)
    stages.extract(steps / "raw", steps / "extracted", name)
    stages.convert(steps / "extracted", steps / "converted")
    stages.segment(steps / "converted", steps / "segmented", name)
    stages.filter_tokens(steps / "segmented", f"data/tokens/{name}", name)
