"""Open a model for queries, be it one of our folders or anyone's vectors file."""

from contextlib import suppress
from pathlib import Path

from hanvec.errors import HanvecError
from hanvec.model.folder import Model, damaged, read_model
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer

# Common characters whose two forms tell which script a vocabulary is in.
SIMPLIFIED = set("这个们国会说时为来对学经发动长东车门电业")
TRADITIONAL = set("這個們國會說時為來對學經發動長東車門電業")


def open_model(path: Path) -> tuple[Model, Tokenizer]:
    """Return the model at `path`, and the tokenizer that makes its words of raw text."""
    if path.is_file():
        from hanvec.model.read import read_vectors

        model = read_vectors(path)
        return model, likely_tokenizer(model.words)
    # A promotion replaces `aligned/` in one step, but its files are read one after another.
    while True:
        stamp = _stamp(path)
        try:
            opened = _open_folder(path)
            if _stamp(path) == stamp:
                return opened
        except (HanvecError, OSError):
            if _stamp(path) == stamp:
                raise


def _stamp(folder: Path) -> tuple[int, int] | None:
    """Return what changes when another folder takes this one's name."""
    with suppress(OSError):
        found = folder.stat()
        return found.st_ino, found.st_ctime_ns
    return None


def _open_folder(path: Path) -> tuple[Model, Tokenizer]:
    model = read_model(path)
    try:
        return model, Tokenizer.load(path, model.info["text"])
    except (HanvecError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise damaged(path, f"its text settings cannot be read ({error})") from None


def likely_tokenizer(words: list[str]) -> Tokenizer:
    """Guess how a file's text was prepared: queries are made Simplified, unless its words are not."""
    simplified = sum(not SIMPLIFIED.isdisjoint(word) for word in words)
    traditional = sum(not TRADITIONAL.isdisjoint(word) for word in words)
    engine = "none" if traditional > simplified else "zhconv"
    return Tokenizer(
        TextSettings.model_validate({"convert": {"engine": engine}, "filter": {"keep": "words"}})
    )
