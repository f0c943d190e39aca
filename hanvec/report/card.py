"""A model's card: what it is, what it learnt from, how it scored, and what it cannot do."""

from typing import Any

from hanvec.io.markdown import plain, table
from hanvec.model.folder import Model
from hanvec.privacy.describe import describe_guards
from hanvec.report.about import About
from hanvec.report.standings import Standings, against_counting
from hanvec.scoring.results.scores import estimate
from hanvec.scoring.results.summary import percent, show

LIMITS = """\
A word has one vector, whatever its sense. The vectors repeat the habits and prejudices of their text, and
the text's licence may apply to them. A word set's score holds only for the items covered, and the range in
brackets is a 95% interval. Model-labelled sets were written by a language model and checked by no person."""


def card(name: str, model: Model, standings: Standings) -> str:
    about = About.of(model)
    if about.settings["algorithm"] == "imported":
        text = [f"The vectors come from {plain(about.settings['vectors'])}, whose text is not known here."]
    else:
        text = _text(model.info["corpus"])
    blocks = [
        f"# {plain(name)}",
        f"Chinese word vectors: {about.words:,} words of {about.size} dimensions. {about.description}",
        f'```python\nimport hanvec\nhanvec.load("{name}").most_similar("经济")\n```',
        "## Scores",
        *_scores(name, standings),
        "## Text",
        *text,
        "## Settings",
        table(["key", "value"], [[key, str(value)] for key, value in about.settings.items()]),
        "## Limits",
        LIMITS,
    ]
    return "\n\n".join(blocks) + "\n"


def _scores(name: str, standings: Standings) -> list[str]:
    header, rows, notes = ["set", "score", "coverage"], [], []
    for one in standings.scored[name]:
        score = f"{one.measure_title} {show(one.estimate)}"
        rows.append([one.title, score, percent(one.coverage)])
        if one.counting:
            notes.append(
                f"On {plain(one.name)}, {one.counting_title} gets {one.counting.value:.3f} with no vectors. "
                f"The verdict on this model against it: {against_counting(one).verdict}."
            )
        if recall := estimate(one.scores, "distant_recall"):
            notes.append(
                f"Of the {one.scores['distant_pairs']:,} highly rated pairs of {plain(one.name)} that share "
                f"no character, the ten nearest words hold {percent(recall.value)}."
            )
    if verdicts := standings.by_set.get((name, standings.reference)):
        header.append(f"against {standings.reference}")
        rows = [[*row, found.verdict] for row, found in zip(rows, verdicts, strict=True)]
    return [table(header, rows), *notes]


def _text(corpus: dict[str, Any]) -> list[str]:
    rows, guards = [], []
    for name, source in corpus["sources"].items():
        rows.append([name, f"{source['paragraphs']:,}", f"{source['tokens']:,}", str(source["repeat"])])
        guards += [f"- In {plain(name)}, {plain(line)}" for line in describe_guards(source.get("guards", {}))]
    return [
        table(["source", "paragraphs", "tokens", "repeat"], rows),
        f"The corpus's hash is `{corpus['hash']}`.",
        "## Guards",
        "\n".join(guards) or "No guard against private text was on.",
    ]
