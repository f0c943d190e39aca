"""Train one entry of `models`."""

import os
import sys
import time
from pathlib import Path

from hanvec.errors import HanvecError, clean_exit
from hanvec.io import digests
from hanvec.io.files import write_json, write_text
from hanvec.layout import ENCODED, METRICS, MODELS, home, timing_file, work
from hanvec.registry.copies import keep_model
from hanvec.train.run import train
from hanvec.train.settings import ModelSettings
from hanvec.workspace import params


def main(name: str) -> None:
    settings = params.section(ModelSettings, "models", name)
    began = time.monotonic()
    shared = Path(scratch) if (scratch := os.environ.get("SWEEP_SCRATCH")) else None
    try:
        start, encoder = settings.start(home()), settings.encoder_folder(home())
        model = train(settings, ENCODED, MODELS / name, work() / "train" / name, start, shared, encoder)
    except HanvecError as error:
        raise HanvecError(f"models.{name}: {error}") from None
    seconds = time.monotonic() - began
    keep_model(MODELS / name)
    write_json(timing_file(digests.of_path(MODELS / name)), {"training_seconds": seconds})
    rows = "".join(f"{epoch},{loss}\n" for epoch, loss in enumerate(model.info["loss"], 1))
    write_text(METRICS / "loss" / f"{name}.csv", "epoch,loss\n" + rows)
    print(f"{name}: {len(model.words):,} words in {seconds:.1f} s")


if __name__ == "__main__":
    with clean_exit():
        main(sys.argv[1])
