"""`python -m hanvec.warm`: compile the trainers' kernels and the libraries' bytecode, ahead of a first run.

A run compiles each at its first use, while the other cores wait. Here one process trains toy models, and
another meanwhile loads the libraries. Compiling every installed file would take three times as long.
"""

import os
from contextlib import chdir, redirect_stdout
from importlib import import_module
from multiprocessing import Process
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


def load_libraries() -> None:
    for name in LIBRARIES:
        import_module(name)


def train_toy_models() -> None:
    """Take the starter's first paragraphs to vectors, in the working folder."""
    write_json(params.FILE, {"corpus": {"source": "starter", "max_articles": 200}, "models": MODELS})
    stages.download(layout.RAW)
    stages.extract(layout.RAW, layout.EXTRACTED)
    stages.segment(layout.EXTRACTED, layout.TOKENS / "main")
    stages.encode(layout.TOKENS, layout.ENCODED)
    for name in MODELS:
        stages.train(name)


if __name__ == "__main__":
    os.environ.update(HANVEC_DASK="", TQDM_DISABLE="1")
    with stages.running(), TemporaryDirectory() as folder, chdir(folder), redirect_stdout(None):
        loader = Process(target=load_libraries)
        loader.start()
        train_toy_models()
        loader.join()
