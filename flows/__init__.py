"""The Prefect flows that drive the DVC stages: `run`, `refresh` and `sweep`."""

from hanvec import operations

operations.prepare()
