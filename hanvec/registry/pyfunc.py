"""The MLflow model: words or sentences in, vectors out. It is stored with a copy of the library."""

from pathlib import Path
from typing import Any

import mlflow
import numpy as np
import pandas as pd
from mlflow.pyfunc.model import PythonModel

from hanvec.model.query import Vectors

# In order of preference, in any letter case.
TEXT_COLUMNS = ("text", "sentence", "content", "input", "query", "word", "文本", "句子", "内容", "正文")


class WordVectors(PythonModel):
    def load_context(self, context: Any) -> None:
        self.vectors = Vectors(Path(context.artifacts["vectors"]))

    # Under this type hint MLflow passes any input on as it is. Under `Any` it warns at every load.
    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> np.ndarray:
        """A row for each text of a list, or for each row of a table. A missing text gives zeros."""
        texts = _text_column(_table(model_input))
        return self.vectors.embed(["" if pd.isna(text) else str(text) for text in texts])


def _table(given: Any) -> pd.DataFrame:
    """Callers and MLflow's server pass a text, a list, an array, a record or a table."""
    if isinstance(given, dict):
        return pd.DataFrame({name: np.atleast_1d(values).tolist() for name, values in given.items()})
    if isinstance(given, np.ndarray):
        given = given.tolist()
    return pd.DataFrame([given] if isinstance(given, str) else given)


def _text_column(table: pd.DataFrame) -> list[Any]:
    names = [str(name).strip().lower() for name in table.columns]
    if len(names) <= 1:
        return list(table.to_numpy().ravel())
    for name in TEXT_COLUMNS:
        if name in names:
            return list(table.iloc[:, names.index(name)])
    raise mlflow.MlflowException.invalid_parameter_value(
        f"The table has the columns {', '.join(names[:20])}. Name the one to embed 'text', or pass it alone."
    )


mlflow.models.set_model(WordVectors())
