"""MLflow: runs, the registry, and the gate that a model must pass to become champion."""
