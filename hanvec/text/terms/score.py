"""Rate how likely each run of tokens is to be a term.

A score is roughly the log odds that the run is a word, plus a constant. The weights come from a logistic
regression that told words taken out of the dictionary from other runs, on news and Wikipedia. They were
rounded, and those against phrases and fragments were raised or added by hand, as the dictionary holds many.
"""

from collections import Counter
from itertools import combinations, pairwise

import numpy as np

from hanvec.text.terms.grammar import doubt
from hanvec.text.terms.lexicon import Lexicon

# Past this count the statistics are sure, and more occurrences say little more.
SURE = 50
# Words of two characters are rated apart. This gives them about a third of the list.
SHORT = -2.0


def scores(statistics: np.recarray, lexicon: Lexicon) -> np.ndarray:
    """Return a score for each candidate, which is a row of `ngrams.STATISTICS`."""
    runs = [run.split() for run in statistics.run]
    sizes = np.array([sum(map(len, run)) for run in runs])
    pieces = np.array([len(run) for run in runs])
    length = 0.4 * pieces + 0.3 * (sizes != 3) + 0.7 * (sizes - 4).clip(0)
    doubts = np.array([doubt(run, lexicon.tags) for run in runs])
    fragments = _are_fragments(runs, statistics.counts, np.flatnonzero(doubts < 1))
    # A piece that starts or ends a great many runs makes few of them words.
    in_runs = 0.32 * _log_frequency([run[0] for run in runs]) + 0.43 * _log_frequency(
        [run[-1] for run in runs]
    )
    long = _freedom(statistics) + (_likeness(runs, lexicon) - in_runs).clip(max=3) - length - doubts
    short = SHORT + _short_likeness(runs, statistics, lexicon) - 0.75 * in_runs - 0.15 * doubts
    return _frequency(statistics) + np.where(sizes == 2, short, long - 2.5 * fragments)


def _are_fragments(runs: list[list[str]], counts: np.ndarray, plausible: np.ndarray) -> np.ndarray:
    """Tell which runs mostly occur inside one longer, plausible run, as 信息处理者 does in 个人信息处理者."""
    inside: dict[tuple[str, ...], int] = {}
    for row in plausible.tolist():
        run = tuple(runs[row])
        for start, end in combinations(range(len(run) + 1), 2):
            if 1 < end - start < len(run):
                inside[run[start:end]] = max(inside.get(run[start:end], 0), counts[row])
    return 2 * np.array([inside.get(tuple(run), 0) for run in runs]) > counts


def _frequency(found: np.recarray) -> np.ndarray:
    """Rate the counts: a term is frequent, and comes in bursts."""
    # A document that speaks of a term repeats it, and uses a common phrase once. Short ones repeat neither.
    scattered = (found.documents / found.counts - 0.25).clip(0)
    are_long = ((found.document_length - 500) / 1500).clip(0, 1)
    return 4 * np.log(found.counts.clip(max=SURE)) + 0.35 * np.log(found.counts) - 4 * are_long * scattered


def _freedom(found: np.recarray) -> np.ndarray:
    """Rate the neighbours: a term holds its pieces, and stands free."""
    bound = 0.25 * np.log(found.share * found.share_of_commoner)
    # A piece of a longer term may have many neighbours, but seldom a clause's edge on both of its sides.
    free = 0.8 * found.variety.clip(max=2.6) + 0.6 * np.log(found.at_edge.clip(0.02, 0.2))
    return bound + free + 1.5 * found.after_de.clip(max=0.4)


def _likeness(runs: list[list[str]], lexicon: Lexicon) -> np.ndarray:
    """Rate by the dictionary: 局 ends many words and 将 few, and a word's joints occur in other words."""
    joints = np.log1p([min(lexicon.pairs[a[-1] + b[0]] for a, b in pairwise(run)) for run in runs])
    starts, ends = np.log1p([(lexicon.starts[run[0]], lexicon.ends[run[-1]]) for run in runs]).T
    return 0.55 * joints + 0.4 * starts + 0.55 * ends


def _short_likeness(runs: list[list[str]], found: np.recarray, lexicon: Lexicon) -> np.ndarray:
    """Rate each run as two characters. Such a word starts or ends longer ones, and its halves form others."""
    edges = np.array([lexicon.edges[run[0] + run[-1]] for run in runs])
    firsts, lasts = np.log1p([(lexicon.firsts[run[0]], lexicon.lasts[run[-1]]) for run in runs]).T
    known = 0.38 * np.log1p(edges) + 0.7 * (edges > 0) + 0.22 * firsts + 0.17 * lasts
    free = 0.36 * found.variety.clip(max=2.6) + 0.2 * np.log(found.at_edge.clip(0.02, 0.2))
    return known + free + 2.4 * found.after_de.clip(max=0.4)


def _log_frequency(pieces: list[str]) -> np.ndarray:
    counts = Counter(pieces)
    return np.log([counts[piece] for piece in pieces])
