"""Train one entry of `models`."""

import sys

from hanvec import stages

with stages.running():
    stages.train(sys.argv[1])
