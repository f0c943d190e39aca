"""Log the models to MLflow, and say where the results are."""

from hanvec import stages

with stages.running():
    stages.track()
