"""The stage `train@NAME`: train an entry of `models`, and tune it if it says so."""

import os
import time
from pathlib import Path

from hanvec import layout
from hanvec.errors import concerning
from hanvec.io import digests
from hanvec.io.files import link, remove, write_json, write_text
from hanvec.layout import home, user_path, work
from hanvec.model.folder import read_model
from hanvec.registry.copies import keep_model
from hanvec.train.checkpoint import training_key
from hanvec.train.run import train
from hanvec.train.settings import ModelSettings
from hanvec.train.tuning.settings import TuneSettings
from hanvec.workspace import params


def train_model(name: str) -> None:
    """Write `models/NAME`, its loss curve and its timing."""
    settings = params.section(ModelSettings, "models", name)
    began, out = time.monotonic(), layout.MODELS / name
    with concerning(f"models.{name}"):
        _train(settings, out, work() / "train" / name)
    seconds, model = time.monotonic() - began, read_model(out)
    keep_model(out)
    write_json(layout.timing_file(digests.of_path(out)), {"training_seconds": seconds})
    rows = "".join(f"{epoch},{loss}\n" for epoch, loss in enumerate(model.info["loss"], 1))
    write_text(layout.METRICS / "loss" / f"{name}.csv", "epoch,loss\n" + rows)
    print(f"{name}: {len(model.words):,} words in {seconds:.1f} s")


def _train(settings: ModelSettings, out: Path, own: Path) -> None:
    """The untuned model stays in the folder `own`, so that new documents or pairs train no words."""
    start, encoder = settings.paths(home())
    if settings.init_from:
        from hanvec.registry.locate import find_start

        start = find_start(settings.init_from, home())
    shared = Path(os.environ["SWEEP_SCRATCH"]) if os.environ.get("SWEEP_SCRATCH") else None
    words = out
    if settings.tune:
        files = [digests.of_path(path) for path in (layout.ENCODED, start, encoder) if path]
        code = digests.of_code(["model"])
        words = own / f"untuned-{training_key([settings.model_dump(exclude={'tune'}), files, code])}"
    for old in set(own.glob("untuned-*")) - {words}:
        remove(old)
    if settings.tune and words.is_dir():
        print("The text and the settings are as before, so the words are not trained again.")
    else:
        train(settings, layout.ENCODED, words, own, start, shared, encoder)
    if settings.tune:
        _tune(settings.tune, words, out)
        for array in words.glob("*.npy"):  # tuning changes none of these, and a link takes no room
            link(array, out / array.name)


def _tune(settings: TuneSettings, words: Path, out: Path) -> None:
    from hanvec.model.query import Vectors
    from hanvec.privacy.messages import filtered_messages, without_source
    from hanvec.workspace.tuning import tune_model

    files = [user_path(path) for path in (settings.docs and settings.docs.source, settings.pairs) if path]
    note = "(Names and text are withheld. `hanvec tune` on the same files shows them.)"
    with filtered_messages(lambda message: without_source(message, files), note):
        tune_model(Vectors(words), out, settings, home(), Path())
