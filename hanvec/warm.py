"""`python -m hanvec.warm`: compile the trainers' kernels and the libraries' bytecode, ahead of a first run.

A run compiles each at its first use, while the other cores wait. Here one process trains toy models, and
another meanwhile loads the libraries. Compiling every installed file would take three times as long.
"""

import os
import sys
from contextlib import chdir, redirect_stdout
from subprocess import Popen
from tempfile import TemporaryDirectory

from hanvec import layout, stages
from hanvec.io.files import write_json
from hanvec.workspace import params

# The largest that a run loads, beside those that the toy models need.
LIBRARIES = (
    *("mlflow.pyfunc", "mlflow.store.tracking.sqlalchemy_store", "gensim", "jinja2", "markdown_it"),
    *("dvc.cli.parser", "dvc.repo.index", "dulwich.client", "networkx", "pyparsing", "scmrepo.git"),
)
MODELS = {name: {"algorithm": name, "epochs": 1, "characters": 0.5} for name in ("skipgram", "cbow", "glove")}

if __name__ == "__main__":
    os.environ.update(HANVEC_DASK="", TQDM_DISABLE="1")
    with (
        stages.running(),
        TemporaryDirectory() as folder,
        chdir(folder),
        Popen([sys.executable, "-c", f"import {', '.join(LIBRARIES)}"]),
        redirect_stdout(None),
    ):
        write_json(params.FILE, {"corpus": {"source": "starter", "max_articles": 200}, "models": MODELS})
        stages.download("raw")
        stages.extract("raw", "extracted")
        stages.segment("extracted", "tokens/main")
        stages.encode("tokens", layout.ENCODED)
        for name in MODELS:
            stages.train(name)
