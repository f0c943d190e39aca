"""The models in order, and how each compares with the others."""

from itertools import permutations

from hanvec.scoring.results.compare import Comparison, compare, overall
from hanvec.scoring.results.scores import Scored
from hanvec.scoring.results.summary import in_mean, lacking, mean_estimate, ranking

BASELINE = "baseline"
# Every model is compared with the reference, and this many of the best with each other.
MOST_RIVALS = 8


class Standings:
    """The ranking, and the verdicts `by_set` and `overall` for each pair of a model and its rival."""

    def __init__(self, results: dict[str, list[Scored]]) -> None:
        self.scored = results
        self.order = ranking(self.scored)
        # For each set, every model's scores on it, in the models' order.
        self.on_set = list(zip(*(self.scored[name] for name in self.order), strict=True))
        self.reference = BASELINE if BASELINE in results else next(iter(results))
        self.sets = self.scored[self.reference]
        self.in_mean = in_mean(self.sets)
        self.means = {name: mean_estimate(scored) for name, scored in self.scored.items()}
        self.lacking = {name: lacking(scored) for name, scored in self.scored.items()}
        self.rivals = self.order[:MOST_RIVALS]
        pairs = {*permutations(self.rivals, 2), *((name, self.reference) for name in results)}
        self.by_set: dict[tuple[str, str], list[Comparison]] = {
            (new, old): compare(results[new], results[old]) for new, old in pairs if new != old
        }
        self.overall = {pair: overall(found, results[pair[0]]) for pair, found in self.by_set.items()}

    def bar(self, name: str) -> list[float]:
        """Return the mean and the ends of its interval, as percentages of an axis that all models share."""
        ends = [value for mean in self.means.values() for value in mean or ()]
        low, high = min(ends), max(ends)
        return [round(4 + 92 * (value - low) / (high - low or 1), 1) for value in self.means[name] or ()]
