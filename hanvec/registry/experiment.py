"""The MLflow experiment that holds the runs."""

import os
from collections.abc import Iterator

from mlflow import MlflowClient
from mlflow.entities import Experiment, Run, ViewType

from hanvec.errors import HanvecError, warn
from hanvec.layout import home
from hanvec.registry.artifacts import local_folder
from hanvec.registry.client import server_address

SHARED_DATABASES = ("postgresql", "mysql", "mssql")
TAGS = {
    # Older pages of MLflow go by this tag. Newer ones go by the address, which `track` gives.
    "mlflow.experimentKind": "custom_model_development",
    "mlflow.note.content": 'For the runs, choose "Model training" at the top left, and then this experiment. '
    'For the champion, choose "Model registry" there. Each run is one model of Chinese word vectors.',
}


def experiment(client: MlflowClient) -> str:
    """Return the id of the experiment to log to, which is made or restored if need be."""
    name, shared = _names()
    if not server_address(client):
        if client.tracking_uri.startswith(SHARED_DATABASES):
            warn(
                "MLflow's database is shared, but the models' files go to one user's mlruns/. Run "
                "`mlflow server` in front of the database, and set MLFLOW_TRACKING_URI to that server."
            )
        # MLflow would choose `mlruns` in the working folder, which may be a temporary copy.
        is_database = client.tracking_uri.startswith(("sqlite", *SHARED_DATABASES))
        return _open(client, name, (home() / "mlruns").as_uri() if is_database else None).experiment_id
    found = _open(client, name)
    if local_folder(found.artifact_location):
        if not client.get_experiment_by_name(shared):
            warn(f"the files of the experiment '{name}' lie on one machine, so new runs go to '{shared}'")
        found = _open(client, shared)
    if local_folder(found.artifact_location):
        raise HanvecError(
            f"the MLflow server keeps no files itself, so only this machine could load a model. Start it "
            f"with --serve-artifacts and --artifacts-destination, and rename its experiment '{shared}'."
        )
    return found.experiment_id


def all_runs(client: MlflowClient) -> Iterator[Run]:
    """Yield the runs of our experiments, newest first, also those that a person has put in MLflow's bin."""
    experiments = [found.experiment_id for found in map(client.get_experiment_by_name, _names()) if found]
    token = None
    while token != "" and experiments:
        page = client.search_runs(experiments, run_view_type=ViewType.ALL, page_token=token)
        yield from page
        token = page.token or ""


def _names() -> tuple[str, str]:
    """Return the experiment's name, and that of the one which takes over when a server is put in front."""
    name = os.environ.get("MLFLOW_EXPERIMENT_NAME") or "hanvec"
    return name, f"{name}-shared"


def _open(client: MlflowClient, name: str, location: str | None = None) -> Experiment:
    found = client.get_experiment_by_name(name)
    found = found or client.get_experiment(client.create_experiment(name, location))
    if found.lifecycle_stage == "deleted":
        client.restore_experiment(found.experiment_id)
    for key in TAGS.keys() - found.tags.keys():
        client.set_experiment_tag(found.experiment_id, key, TAGS[key])
    return found
