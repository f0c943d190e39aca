"""Compare the models of `params.yaml` on one page."""

from hanvec import stages

with stages.running():
    stages.report(out="reports")
