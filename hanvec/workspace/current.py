"""Which models are of today's text. Those that a refresh leaves out may be absent, or older."""

from collections.abc import Iterable

from hanvec.io.files import read_json
from hanvec.layout import ENCODED, MODELS, SCORES


def is_current(name: str) -> bool:
    """Whether the model is there, and was not trained on an earlier corpus than the workspace's."""
    if not (MODELS / name / "model.json").exists():
        return False
    trained_on = read_json(MODELS / name / "model.json").get("corpus", {}).get("hash")
    if trained_on is None or not (ENCODED / "corpus.json").exists():
        return True
    return bool(trained_on == read_json(ENCODED / "corpus.json")["hash"])


def comparable(names: Iterable[str]) -> list[str]:
    """The models that are current and scored."""
    return [name for name in names if is_current(name) and (SCORES / name).is_dir()]
