"""Validate `params.yaml`, and write each stage a digest of what it reads. Quick, and with no network."""

from pathlib import Path

from hanvec.errors import clean_exit
from hanvec.io.files import remove_drafts, staged, write_json
from hanvec.parallel import workers
from tasks.support import schema
from tasks.support.imports import code_of
from tasks.support.inputs import inputs
from tasks.support.layout import INPUTS, METRICS, MODELS, SCORES, TOKENS, sweep_scratch


def main() -> None:
    workers()
    found = inputs(schema.load())
    # A killed stage leaves its draft beside its output.
    for parent in (Path(), INPUTS.parent, TOKENS, SCORES, MODELS, METRICS, METRICS / "loss"):
        remove_drafts(parent)
    sweep_scratch()
    with staged(INPUTS) as folder:
        for name, values in found.items():
            write_json(folder / f"{name}.json", {"inputs": values, "code": code_of(name.partition("/")[0])})


if __name__ == "__main__":
    with clean_exit():
        main()
