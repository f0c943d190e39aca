"""Which models are of today's text. Those that a refresh leaves out may be absent, or older."""

from hanvec.io.files import read_json
from hanvec.layout import ENCODED, MODELS


def is_current(name: str) -> bool:
    """Return whether the model is there, and was not trained on an earlier corpus than the workspace's."""
    if not (MODELS / name / "model.json").exists():
        return False
    trained_on = read_json(MODELS / name / "model.json").get("corpus", {}).get("hash")
    corpus = ENCODED / "corpus.json"
    return trained_on is None or not corpus.exists() or trained_on == read_json(corpus)["hash"]
