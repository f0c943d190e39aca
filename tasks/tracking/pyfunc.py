"""The MLflow model: words or sentences in, vectors out. It is stored with a copy of the library."""

from typing import Any

import mlflow
import numpy as np
import pandas as pd
from mlflow.pyfunc.model import PythonModel

from hanvec.model.query import Vectors


class WordVectors(PythonModel):
    def load_context(self, context: Any) -> None:
        self.vectors = Vectors.open(context.artifacts["vectors"])

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> np.ndarray:
        # MLflow has made the input a table of one column, whatever the caller gave.
        return self.vectors.embed([str(text) for text in np.asarray(model_input).ravel()])


mlflow.models.set_model(WordVectors())
