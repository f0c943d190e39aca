"""MLflow: runs, versions, the gate, promotion, and finding a model by its name."""
