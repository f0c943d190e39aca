"""The contenders from tokens to vectors, and their scores."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hanvec.io.files import remove
from hanvec.io.shards import list_shards, read_shard_bytes
from hanvec.parallel import workers
from hanvec.train.glove import fit as glove
from hanvec.train.kernels.pool import Jobs, ThreadPool
from hanvec.train.run import train
from hanvec.train.settings import ModelSettings
from hanvec.train.word2vec import cbow, skipgram

LEARNERS = cbow._learn, glove._train_blocks, skipgram._learn


def stage(work: str, settings: dict[str, Any]) -> dict[str, float]:
    """A whole train stage. `learning` is its time in the kernel that updates the vectors."""
    spent, run = [0.0], ThreadPool.run

    def watched(pool: ThreadPool, kernel: Callable[..., None], jobs: Jobs, *arguments: object) -> None:
        if kernel in LEARNERS and len(spent) == 1:
            run(pool, kernel, Jobs.independent(0), *arguments)  # with no jobs, this only loads or compiles it
        began = time.perf_counter()
        run(pool, kernel, jobs, *arguments)
        if kernel in LEARNERS:
            spent.append(time.perf_counter() - began)

    ThreadPool.run = watched  # type: ignore[method-assign,assignment]
    folder = Path(work)
    remove(folder / "model")
    train(ModelSettings(**settings), folder / "encoded", folder / "model", folder / "checkpoints")
    return {"learning": sum(spent)}


def compile_kernels(work: str) -> None:
    for algorithm in ("skipgram", "cbow", "glove"):
        stage(work, {"algorithm": algorithm, "size": 16, "window": 1, "epochs": 1})


def fasttext(work: str, settings: dict[str, Any]) -> dict[str, float]:
    """With no subwords, and word2vec's settings, so that it learns the same model."""
    import fasttext

    from hanvec.exports.vectors import write_word2vec_binary
    from hanvec.model.folder import Model

    tokens = _tokens_file(work)
    began = time.perf_counter()
    model = fasttext.train_unsupervised(
        str(tokens), settings["algorithm"], dim=200, ws=5, minCount=5, epoch=settings["epochs"],
        maxn=0, minn=0, t=1e-3, lr=0.025, thread=workers(), verbose=0,
    )  # fmt: skip
    seconds = time.perf_counter() - began
    words, counts = model.get_words(include_freq=True)
    remove(Path(work) / "model")
    write_word2vec_binary(Model(words, counts, model.get_input_matrix()[: len(words)]), Path(work) / "model")
    return {"seconds": seconds}


def subwords(work: str, settings: dict[str, Any]) -> dict[str, float]:
    """Train gensim's fastText with n-grams of one and two characters, the nearest peer of `best`."""
    from gensim.models import FastText

    tokens, began = _tokens_file(work), time.perf_counter()
    model = FastText(
        corpus_file=str(tokens), sg=1, vector_size=200, window=5, min_count=5, epochs=settings["epochs"],
        min_n=1, max_n=2, workers=workers(), seed=settings["seed"],
    )  # fmt: skip
    seconds = time.perf_counter() - began
    remove(Path(work) / "model")
    model.wv.save_word2vec_format(str(Path(work) / "model"), binary=True)
    return {"seconds": seconds}


def _tokens_file(work: str) -> Path:
    tokens = Path(work) / "tokens.txt"
    with tokens.open("wb") as file:
        file.writelines(map(read_shard_bytes, list_shards(Path(work) / "filter")))
    return tokens


def scores(work: str, benchmarks: str) -> dict[str, Any]:
    """Of the model that was trained last."""
    from hanvec.model.read import read_vectors
    from hanvec.scoring.benchmarks.gather import load
    from hanvec.scoring.results.summary import mean_estimate
    from hanvec.scoring.score import score
    from hanvec.scoring.scorers.lookup import Lookup

    space = Lookup(read_vectors(Path(work) / "model"))
    scored = [
        score(space, one).scored for one in load(benchmarks, Path(), Path(work)) if one.kind != "topics"
    ]
    estimates = {"mean": mean_estimate(scored)} | {one.title: one.estimate for one in scored}
    return {"scores": {title: found and found[0] for title, found in estimates.items()}}
