"""The contenders from tokens to vectors. Each leaves its model in `work/model`."""

import time
from pathlib import Path
from typing import Any

from hanvec.io.files import remove
from hanvec.io.shards import list_shards, read_shard_bytes
from hanvec.parallel import workers
from hanvec.train.run import train
from hanvec.train.settings import ModelSettings


def stage(work: Path, **settings: Any) -> None:
    """Run a whole train stage, without the pooling that only sentences need."""
    remove(work / "model")
    train(ModelSettings(**settings, pooling="mean"), work / "encoded", work / "model", work / "checkpoints")


def subwords(work: Path, algorithm: str, epochs: int, seed: int) -> dict[str, float]:
    """Train gensim's fastText with n-grams of one and two characters, the nearest peer of `best`."""
    from gensim.models import FastText

    tokens = work / "tokens.txt"
    tokens.write_bytes(b"".join(map(read_shard_bytes, list_shards(work / "filter"))))
    began = time.perf_counter()
    model = FastText(
        corpus_file=str(tokens), sg=algorithm == "skipgram", vector_size=200, window=5, min_count=5,
        epochs=epochs, min_n=1, max_n=2, workers=workers(), seed=seed,
    )  # fmt: skip
    seconds = time.perf_counter() - began
    remove(work / "model")
    model.wv.save_word2vec_format(str(work / "model"), binary=True)
    return {"seconds": seconds}
