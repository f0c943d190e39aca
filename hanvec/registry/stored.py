"""Store a model folder as an MLflow model: only what serving reads, linked if the store is on this disk."""

import json
import time
import warnings
from importlib.metadata import version
from pathlib import Path

import numpy as np
from mlflow import MlflowClient
from mlflow.models import Model, ModelSignature
from mlflow.pyfunc import save_model
from mlflow.types import Schema, TensorSpec

from hanvec.io.files import remove_drafts, staged
from hanvec.layout import scratch
from hanvec.model.folder import TRAINING_ARRAYS
from hanvec.registry.artifacts import local_folder
from hanvec.registry.copies import link_model

# What the stored model imports. hanvec itself travels with it, since it cannot be installed by name.
SERVING_NEEDS = ("mlflow", "numpy", "pydantic", "jieba", "opencc", "rjieba", "zhconv")
# The artifact that says which texts a run's files were made from, for `purge`: a list of corpus records.
ORIGIN = "origin.json"


def log_model(client: MlflowClient, run_id: str, folder: Path) -> None:
    """Store the model in `folder` as the run's artifact `model/`, in place of whatever is there."""
    root = local_folder(client.get_run(run_id).info.artifact_uri)
    if root:
        remove_drafts(root)
        with staged(root / "model") as draft:
            _save(folder, draft)
    else:
        with scratch("model") as place:
            _save(folder, place / "model")
            client.log_artifacts(run_id, str(place / "model"), "model")
    # This tag fills the column "Models", and takes no second copy as a logged model of MLflow 3 would.
    entry = {"run_id": run_id, "artifact_path": "model", "flavors": {"python_function": {}}}
    entry["utc_time_created"] = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime())
    client.set_tag(run_id, "mlflow.log-model.history", json.dumps([entry]))


def _save(folder: Path, out: Path) -> None:
    size = np.load(folder / "vectors.npy", mmap_mode="r").shape[1]
    # With a schema for the input, MLflow would drop all columns but one before the model could choose.
    signature = ModelSignature(None, Schema([TensorSpec(np.dtype("f4"), (-1, size))]))
    # MLflow would copy the arrays twice, so it gets an empty folder that we then fill with links.
    with scratch("empty") as place, warnings.catch_warnings(action="ignore"):
        (place / folder.name).mkdir()
        save_model(
            str(out),
            python_model=str(Path(__file__).with_name("pyfunc.py")),
            code_paths=[str(Path(__file__).parents[1])],
            artifacts={"vectors": str(place / folder.name)},
            signature=signature,
            pip_requirements=[f"{name}=={version(name)}" for name in SERVING_NEEDS],
        )
    training = [f"{name}.npy" for name in TRAINING_ARRAYS]
    served = sorted({file.name for file in folder.iterdir()} - {"model.json", *training})
    link_model(folder, out / "artifacts" / folder.name, {"files": served}, without=training)
    described = Model.load(out)
    described.model_size_bytes = sum(file.stat().st_size for file in out.rglob("*"))
    # MLflow notes where the two came from, which would show this machine's paths.
    flavor = described.flavors["python_function"]
    flavor["model_code_path"], flavor["artifacts"]["vectors"]["uri"] = "pyfunc.py", folder.name
    described.save(out / "MLmodel")
