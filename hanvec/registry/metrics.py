"""The few scores that a run shows as MLflow metrics. The artifact `scores.json` has all of them."""

import re
from pathlib import Path

from hanvec.scoring.results.scores import read_results
from hanvec.scoring.results.summary import average, mean_estimate

# The mean over the sets of each kind. MLflow sorts by name, hence the numbers, and takes no `@`.
MEANS = {
    "analogy": "1 analogy accuracy",
    "similarity": "2 word similarity Spearman",
    "sentences": "3 sentence similarity Spearman",
    "retrieval": "4 retrieval nDCG at 10",
    "topics": "6 topic accuracy",
}


def main_scores(results: Path) -> dict[str, float]:
    """Return the mean of each kind of benchmark, the score that ranks models, and each set's main score."""
    scored = read_results(results)
    found = {
        title: average([one.estimate for one in scored if one.kind == kind and one.estimate])
        for kind, title in MEANS.items()
    }
    found["5 search nDCG at 10"] = average([one.search for one in scored if one.search])
    found["mean_score"] = mean_estimate(scored)
    for one in scored:
        name = re.sub(r"[^\w-]", "_", one.name)[:80]
        found[f"set.{name}.{one.measure}"] = one.estimate
    return {key: estimate.value for key, estimate in found.items() if estimate}
