"""Validate `params.yaml`, write each stage a digest of what it reads, and see that there is room to run."""

from pathlib import Path

from hanvec.errors import clean_exit
from hanvec.io.files import remove_drafts, staged, write_json
from hanvec.layout import INPUTS, METRICS, MODELS, SCORES, TOKENS, home, sweep_scratch
from hanvec.parallel import workers
from hanvec.registry.copies import keep_models
from hanvec.workspace import schema
from hanvec.workspace.imports import code_of
from hanvec.workspace.inputs import inputs
from hanvec.workspace.libraries import unused
from hanvec.workspace.room import require_room

# DVC links a new output into its cache only if `hardlink` comes first, and otherwise stores it twice.
RELEASED_LINKS, LINKS = b'"reflink,hardlink,copy"', b'"hardlink,reflink,copy"'


def main() -> None:
    workers()
    settings = schema.load()
    found = inputs(settings)
    found["download"]["layout"] = settings.corpus.layout
    _tidy()
    keep_models(MODELS, settings.models)
    with staged(INPUTS) as folder:
        for name, values in found.items():
            code = code_of(name.partition("/")[0], unused(name, settings))
            write_json(folder / f"{name}.json", {"inputs": values, "code": code})
    require_room(settings)


def _tidy() -> None:
    # A killed stage leaves its draft beside its output.
    for parent in (Path(), INPUTS.parent, TOKENS, SCORES, MODELS, METRICS, METRICS / "loss"):
        remove_drafts(parent)
    sweep_scratch()
    config = home() / ".dvc/config"
    if config.exists() and RELEASED_LINKS in config.read_bytes():
        with staged(config) as draft:
            draft.write_bytes(config.read_bytes().replace(RELEASED_LINKS, LINKS))
        print("Put hardlink first in .dvc/config, so that new outputs are stored once.")
        print("To free the second copy of those that exist, run `dvc checkout --relink`.")


if __name__ == "__main__":
    with clean_exit():
        main()
