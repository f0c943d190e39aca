"""Score one model on the benchmarks."""

import sys

from hanvec import stages

with stages.running():
    stages.evaluate(sys.argv[1])
