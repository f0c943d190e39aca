"""Which models are of today's text. Those that a refresh leaves out may be absent, or older."""

from collections.abc import Iterable

from hanvec.io.files import read_json
from hanvec.layout import ENCODED, MODELS, SCORES
from hanvec.scoring.results.summary import is_readable


def is_current(name: str) -> bool:
    """Return whether the model is there, and was not trained on an earlier corpus than the workspace's."""
    if not (MODELS / name / "model.json").exists():
        return False
    trained_on = read_json(MODELS / name / "model.json").get("corpus", {}).get("hash")
    if trained_on is None or not (ENCODED / "corpus.json").exists():
        return True
    return bool(trained_on == read_json(ENCODED / "corpus.json")["hash"])


def comparable(names: Iterable[str]) -> list[str]:
    """Return the models that are current and scored."""
    return [name for name in names if is_current(name) and is_readable(SCORES / name)]
