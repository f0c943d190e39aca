"""Tune a model on a user's files: read and guard them, tune, judge the result, and write it."""

from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

from hanvec.exports.serving import write_copy
from hanvec.io import digests
from hanvec.io.funnel import Tally
from hanvec.layout import home, work
from hanvec.model.folder import Model, own_space
from hanvec.model.neighbours import unit
from hanvec.model.pooling import with_pooling
from hanvec.model.query import Vectors
from hanvec.model.search import Bm25, mix, passages_of
from hanvec.privacy.forget import ForgetList
from hanvec.privacy.scrub import Scrubber
from hanvec.scoring.benchmarks.gather import gather
from hanvec.scoring.benchmarks.reading import read_pairs
from hanvec.scoring.benchmarks.sets import ROWS, Benchmark
from hanvec.scoring.scorers.sentences import by_counting
from hanvec.sources.extract import paragraphs
from hanvec.sources.files import fetch, source_files
from hanvec.sources.settings import CorpusSettings, SourceSettings
from hanvec.text.settings import ConvertSettings
from hanvec.train.tuning.fit import tune
from hanvec.train.tuning.settings import TuneSettings
from hanvec.workspace import schema
from hanvec.workspace.holdout import Passages, Split, cosines, outcomes, split, texts_of

# What only one document holds may be a name. Rare terms matter, though: 5 cost .006 of nDCG on medical text.
FEWEST_DOCUMENTS = 2
# The weights of BM25 that are tried. With no real questions to go by, it gets the safe one.
WEIGHTS, SAFE_WEIGHT = (0.1, 0.2, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0), 1.0


def tune_model(
    vectors: Vectors,
    out: Path,
    settings: TuneSettings,
    root: Path,
    workspace: Path | None,
    forgotten: tuple[str, ...] = (),
) -> None:
    """Write the tuned model to `out`, and print its scores on what was held back.

    The settings' paths start at `root`. The guards and the benchmarks of `workspace` apply, and `forgotten`
    holds more names to remove.
    """
    corpus, forget, benchmarks = _rules_of(workspace) if workspace else (CorpusSettings(), ForgetList(), [])
    forget = replace(forget, entries=tuple(sorted({*forget.entries, *forgotten})))
    redact = (corpus.redact or True) if settings.redact is None else settings.redact
    least = settings.min_documents or max(corpus.min_documents or 0, FEWEST_DOCUMENTS)
    script, tally = vectors.tokenizer.settings.convert, Tally("tune")
    scrubber = Scrubber.of(redact, forget, script)
    docs, pairs, digest = {}, None, None
    if settings.docs:
        docs = _read_docs(settings.docs.model_copy(update={"redact": redact}), root, script, forget, tally)
    if settings.pairs:
        path = root / Path(settings.pairs).expanduser()
        pairs = read_pairs(path, settings.pair_fields, settings.label_field, settings.encoding)
        pairs, digest = _guarded(pairs, scrubber, tally), pairs.digest()
    # Under the same guards, so that a pair and its copy in a benchmark are still alike.
    parts = split(docs, pairs, [_guarded(one, scrubber, Tally("tune")) for one in benchmarks])
    _print_counts(parts, tally)

    with threadpool_limits(1):  # so that every sum is the same on any number of cores
        model, helped = _tuned_if_better(vectors, parts, least, bool(docs and pairs))
    record = {
        "passages": len(parts.lessons.passages),
        "pairs": len(parts.lessons.pairs),
        "held_back": len(parts.held.rows),
        "pairs_left_out": parts.pairs_left_out,
        "passages_left_out": parts.passages_left_out,
        "docs_digest": digests.of_value(list(docs)) if docs else None,
        "pairs_digest": digest,
        "redact": bool(redact),
        "min_documents": least,
        "helped": helped,
    }
    # `purge` judges a model by the origin of all its text, that of an earlier tuning included.
    origin = model.info.get("corpus") or {}
    origin = origin | ({"start": origin} if "tuning" in origin else {})
    origin["tuning"] = {"public": False, "forgotten": forget.digest}
    model.info = model.info | {"tuning": record, "corpus": origin}
    write_copy(model, vectors.tokenizer, out, own_space(model) if helped else vectors.space)


def _rules_of(workspace: Path) -> tuple[CorpusSettings, ForgetList, list[Benchmark]]:
    with chdir(workspace):
        settings = schema.load()
        sets = gather(settings.benchmarks, None, home(), work())
        return settings.corpus, settings.corpus.forget_list(home()), sets


def _tuned_if_better(vectors: Vectors, parts: Split, least: int, any_gain: bool) -> tuple[Model, bool]:
    """Return the tuned model or the given one, with its weight for `search`, and whether tuning helped.

    A gain must be beyond chance, unless `any_gain`: documents help where the pairs are too few to show it.
    """
    held, texts = parts.held, texts_of(parts.held)

    def judge(rows: np.ndarray) -> float:
        return float(outcomes(held, cosines(held, unit(rows))).mean())

    model = vectors.model if "pooling" in vectors.model.arrays else with_pooling(vectors.model)
    tuned = tune(Vectors.of(model, vectors.tokenizer, vectors.index), parts.lessons, texts, judge, least)
    both = vectors, Vectors.of(tuned, vectors.tokenizer, vectors.index)
    before, after = (cosines(held, one.embedded(texts, normalize=True).vectors) for one in both)
    gains = outcomes(held, after) - outcomes(held, before)
    helped = bool(gains.mean() > (1e-4 if any_gain else max(2 * gains.std() / len(gains) ** 0.5, 1e-4)))
    model = replace(tuned if helped else vectors.model)

    scores = {"vectors before": before, "vectors after": after}
    if held.kind == "sentences":
        scores = {"TF-IDF": by_counting(held), **scores}
    else:
        bm25 = Bm25.of(vectors.tokenizer, held.passages).scores(texts[: len(held.rows)])
        kept = after if helped else before
        weight = _fit_weight(held, kept, bm25) if parts.lessons.pairs else SAFE_WEIGHT
        model.info = model.info | {"search": {"weight": weight}}
        scores = {"BM25": bm25, **scores, f"search, with BM25 at weight {weight:g}": mix(kept, bm25, weight)}
    print(f"{'Spearman' if held.kind == 'sentences' else 'nDCG@10'} on the held-back {held.name}:")
    for name, values in scores.items():
        print(f"  {outcomes(held, values).mean():6.3f}  {name}")
    if not helped:
        print("Tuning did not help by more than chance, so the model keeps its own rows.")
    return model, helped


def _fit_weight(held: Benchmark, by_vectors: np.ndarray, bm25: np.ndarray) -> float:
    """Return the best weight. It must win a question for each halving or doubling of the safe one."""

    def merit(weight: float) -> float:
        found = outcomes(held, mix(by_vectors, bm25, weight))
        return float(found.sum() - abs(np.log2(weight / SAFE_WEIGHT)))

    return max(WEIGHTS, key=merit)


def _read_docs(
    source: SourceSettings, root: Path, script: ConvertSettings, forget: ForgetList, tally: Tally
) -> Passages:
    with TemporaryDirectory() as folder:
        store = Path(folder)
        fetch(source, store / "raw", store)
        files = source_files(source, store / "raw", store, root)
        found = passages_of(paragraphs(files, source, tally, root=root, convert=script, forget=forget))
    return {passage.text: passage.document for passage in found}


def _guarded(pairs: Benchmark, scrubber: Scrubber, tally: Tally) -> Benchmark:
    """Return the set with its questions, passages and rated texts as the guards leave them."""
    columns = [list(column) for column in zip(*pairs.rows, strict=True)]
    for place in {"retrieval": [0], "sentences": [0, 1]}.get(pairs.kind, []):
        columns[place] = scrubber.clean(columns[place], tally)
    rows = list(map(ROWS[pairs.kind], *columns))
    return replace(pairs, rows=rows, passages=scrubber.clean(pairs.passages, tally))


def _print_counts(parts: Split, tally: Tally) -> None:
    lessons, held = parts.lessons, parts.held
    print(
        f"Tuning on {len(lessons.passages):,} passages and {len(lessons.pairs):,} pairs, "
        f"with {len(held.rows):,} {held.name} held back."
    )
    tally.drop("also in a benchmark, and so left out", pairs=parts.pairs_left_out)
    tally.drop("quoting a held-back or benchmark question", passages=parts.passages_left_out)
    for line in tally.summary().splitlines()[1:]:
        print(line, flush=True)
