"""Validate `params.yaml`, write each stage a digest of what it reads, and see that there is room to run."""

from hanvec import stages

with stages.running():
    stages.check()
