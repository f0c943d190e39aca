"""Which words a model gained and lost since an earlier one, and which changed their neighbours."""

import base64
import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hanvec.exports.vectors import as_cell
from hanvec.io.files import write_json, write_text
from hanvec.model.folder import Model
from hanvec.report.templates import render
from hanvec.scoring.scorers.lookup import Lookup

# The rows of each list on the page. The files beside it hold them all.
LISTED = 50
# Each word that is compared meets both whole vocabularies. So as to bound the cosines for one model, fewer of
# the commonest words are compared in a large one: 10,000 up to 200,000 words, and 2,000 at a million.
MOST_COMPARED, MOST_COSINES = 10_000, 2 * 10**9
MOST_REQUIRED = 1000


def write_drift(
    new: Model,
    old: Model,
    out: Path,
    *,
    versions: Sequence[str],
    dates: Sequence[str],
    entry: str,
    required: Sequence[str] = (),
) -> None:
    """Write the page, its figures and its full lists to the folder `out`. Each pair has the new first."""
    found = drift(new, old, required)
    changes = [*found["required_words"], *found["moved"]]
    lists = {
        "new-words.csv": _csv([("word", "count"), *found["new_words"].items()]),
        "lost-words.csv": _csv([("word", "count"), *found["lost_words"].items()]),
        "neighbours.csv": _csv(
            [
                ("word", "neighbours kept", "before", "after"),
                *(
                    (one["word"], one["kept"], " ".join(one["before"]), " ".join(one["after"]))
                    for one in changes
                ),
            ]
        ),
    }
    for name, text in lists.items():
        write_text(out / name, text)
    write_json(out / "drift.json", found)
    page = render(
        "drift.html",
        **found,
        versions=versions,
        dates=dates,
        entry=entry,
        required=len(set(required)),
        infos=(new.info, old.info),
        listed=LISTED,
        # The page is opened alone, from MLflow or an e-mail, so it holds the files too.
        files={name: base64.b64encode(text.encode()).decode() for name, text in lists.items()},
    )
    write_text(out / "index.html", page)


def drift(new: Model, old: Model, required: Sequence[str] = ()) -> dict[str, Any]:
    """Return the new and lost words with their counts, and the neighbours of common and `required` words."""
    after, before = Lookup(new), Lookup(old)
    compared = min(MOST_COMPARED, MOST_COSINES // max(len(new.words), len(old.words)))
    common = [word for word in new.words if word in before.index][:compared]
    missing_first = sorted(dict.fromkeys(required), key=after.index.__contains__)[:MOST_REQUIRED]
    near_before, near_after = (space.neighbours([*common, *missing_first]) for space in (before, after))

    def change(word: str) -> dict[str, Any]:
        then, now = list(near_before.get(word, ())), list(near_after.get(word, ()))
        return {"word": word, "kept": len({*then} & {*now}), "before": then, "after": now}

    moved = sorted(map(change, common), key=lambda one: one["kept"])
    shares = [one["kept"] / max(len(one["after"]), 1) for one in moved]
    return {
        "new_words": _only_in(new, before),
        "lost_words": _only_in(old, after),
        "mean_neighbours_kept": round(float(np.mean(shares)), 4) if shares else None,
        "required_words": sorted(
            map(change, missing_first), key=lambda one: (bool(one["after"]), one["kept"])
        ),
        "moved": moved,
    }


def _only_in(model: Model, other: Lookup) -> dict[str, int]:
    counted = zip(model.words, model.counts.tolist(), strict=True)
    return {word: count for word, count in counted if word not in other.index}


def _csv(rows: Sequence[Sequence[object]]) -> str:
    """Return a table that Excel opens as UTF-8, and in which it takes no word for a formula."""
    text = io.StringIO()
    csv.writer(text).writerows([as_cell(str(cell)) for cell in row] for row in rows)
    return "\ufeff" + text.getvalue()
