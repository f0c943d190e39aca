"""Score any vectors on any benchmarks, with no workspace."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from hanvec.errors import HanvecError
from hanvec.model.folder import Model
from hanvec.model.query import Vectors
from hanvec.model.read import read_vectors
from hanvec.scoring.benchmarks.gather import Named, gather
from hanvec.scoring.benchmarks.sets import Half
from hanvec.scoring.results.compare import Comparison, against_counting, compare, overall
from hanvec.scoring.results.scores import MEASURES, TITLES, Scored, estimate
from hanvec.scoring.results.summary import in_mean, mean_estimate, percent, show
from hanvec.scoring.results.terminal import table_text
from hanvec.scoring.score import score, with_counting
from hanvec.scoring.scorers.lookup import Lookup


class Evaluation(dict[str, Any]):
    """Every figure, as `result[kind][set][measure]`, with `mean` and `against`. It prints as a table."""

    def __init__(self, scored: list[Scored], comparisons: list[Comparison]) -> None:
        mean = mean_estimate(scored)
        super().__init__(analogy={}, similarity={}, mean=mean and mean.value)
        for one in scored:
            self.setdefault(one.kind, {})[one.name] = {**one.scores, "origin": one.origin}
        if comparisons:
            self["against"] = list(map(asdict, comparisons))
        self._scored, self._comparisons = scored, comparisons

    def __str__(self) -> str:
        rows, notes = [], []
        for one in self._scored:
            second = MEASURES[one.kind].second
            main = f"{one.measure_title} {show(one.estimate)}"
            also = f"{TITLES[second]} {show(estimate(one.scores, second))}"
            rows.append([one.title, main, percent(one.coverage), also])
            notes += _notes(one)
        mean = "mean" if in_mean(self._scored) == self._scored else "mean of the word sets"
        rows.append([mean, show(mean_estimate(self._scored)), "", ""])
        header = ["set", "score", "coverage", "also"]
        if self._comparisons:
            header.append("verdict")
            rows = [[*row, str(found)] for row, found in zip(rows, self._comparisons, strict=True)]
        return table_text(header, rows) + "\n".join(notes)


def evaluate(
    model: Any,
    benchmarks: Named = "builtin",
    *,
    against: Any = None,
    rows: Half | None = None,
    top: int | None = None,
    encoding: str | None = None,
) -> Evaluation:
    """Score a model's folder, a vectors file in `encoding`, a `Vectors` or gensim's `KeyedVectors`.

    `against` is another of these, to compare with. `rows` keeps half of each set, and `top` the first words.
    """
    if rows not in (None, "odd", "even") or (top is not None and top < 1):
        raise HanvecError("`rows` must be 'odd' or 'even', and `top` at least 1")
    store = Path(".work") if Path("dvc.yaml").is_file() else user_cache_path("hanvec")
    whole = gather(benchmarks, None, Path(), store, public=True)
    sets = [with_counting(one.half(rows) if rows else one) for one in whole]

    def results_of(vectors: Any) -> list[Scored]:
        space = Lookup(_as_model(vectors, encoding), top)
        tuning = space.model.info.get("tuning", {})
        for one in whole if tuning.get("helped") and tuning.get("pairs") else ():
            if one.digest() == tuning["pairs_digest"]:
                raise HanvecError(f"the model was tuned on the pairs of {one.name}: score it on other pairs")
        return [score(space, one) for one in sets]

    results, comparisons = results_of(model), []
    if against is not None:
        comparisons = compare(results, results_of(against))
        comparisons.append(overall(comparisons, results))
    return Evaluation(results, comparisons)


def _as_model(vectors: Any, encoding: str | None) -> Model:
    if isinstance(vectors, str | Path):
        return read_vectors(Path(vectors), encoding)
    # What `hanvec.load` returns holds a `Vectors`, which knows how its text was prepared.
    source = getattr(vectors, "_source", vectors)
    if isinstance(source, Vectors):
        return source.model
    words = list(map(str, vectors.index_to_key))
    return Model(words, np.zeros(len(words), np.int64), np.asarray(vectors.vectors, np.float32))


def _notes(one: Scored) -> list[str]:
    notes = []
    if one.counting:
        notes.append(
            f"{one.counting_title} gets {one.counting.value:.3f}. Against it: {against_counting(one)}."
        )
    if one.search:
        lead = against_counting(one, search=True)
        notes.append(f"search, by vectors and BM25 together, gets {show(one.search)}. Against BM25: {lead}.")
    recall = estimate(one.scores, "distant_recall")
    if recall:
        notes.append(
            f"of {one.scores['distant_pairs']:,} highly rated pairs that share no character, "
            f"the ten nearest words hold {show(recall)}."
        )
    return [f"{one.name}: {note}" for note in notes]
