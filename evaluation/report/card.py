"""A model's card: what it is, what it learnt from, how it scored, and what it cannot do."""

from evaluation.report.standings import Standings
from evaluation.results.summary import percent, show
from hanvec.io.markdown import plain, table
from hanvec.model.folder import Model

LIMITS = """\
A word has one vector, whatever its sense. The vectors repeat the habits and prejudices of their text, and
the text's licence may apply to them. A score holds only for the items covered, and ± is a 95% interval.
Model-labelled sets were written by a language model and checked by no person."""


def card(name: str, model: Model, standings: Standings) -> str:
    info, reference = model.info, standings.reference
    verdicts = standings.by_set.get((name, reference))
    scores = [
        [one.title, f"{one.measure} {show(one.estimate)}", percent(one.scores["coverage"])]
        + ([verdicts[number].verdict] if verdicts else [])
        for number, one in enumerate(standings.scored[name])
    ]
    sources = [
        [source, f"{size['paragraphs']:,}", f"{size['tokens']:,}", str(size["repeat"])]
        for source, size in info["corpus"]["sources"].items()
    ]
    text = {f"{stage}.{key}": value for stage, group in info["text"].items() for key, value in group.items()}
    settings = [[key, str(value)] for key, value in (info["parameters"] | text).items() if value is not None]
    unseen = "gets a vector from its characters" if "chars" in model.arrays else "has no vector"
    blocks = [
        f"# {plain(name)}",
        f"Chinese word vectors by {info['parameters']['algorithm']}: {len(model.words):,} words of "
        f"{model.vectors.shape[1]} dimensions. An unseen word {unseen}.",
        f'```python\nimport hanvec\nhanvec.load("{name}").most_similar("经济")\n```',
        "## Scores",
        table(["set", "score", "coverage"] + ([f"against {reference}"] if verdicts else []), scores),
        "## Text",
        table(["source", "paragraphs", "tokens", "repeat"], sources),
        f"The corpus's hash is `{info['corpus']['hash']}`.",
        "## Settings",
        table(["key", "value"], settings),
        "## Limits",
        LIMITS,
    ]
    return "\n\n".join(blocks) + "\n"
