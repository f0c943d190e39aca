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
from hanvec.text.terms.ngrams import Statistics

# Past this count the statistics are sure, and more occurrences say little more.
SURE = 50


def scores(runs: list[list[str]], statistics: Statistics, lexicon: Lexicon) -> np.ndarray:
    """A score for each run, which is given as its tokens. `statistics` has a row for each."""
    sizes = np.array([sum(map(len, run)) for run in runs])
    pieces = np.array([len(run) for run in runs])
    length = 0.4 * pieces + 0.3 * (sizes != 3) + 0.7 * (sizes - 4).clip(0)
    doubts = np.array([doubt(run, lexicon.tags) for run in runs])
    fragments = _are_fragments(runs, statistics.counts, np.flatnonzero(doubts < 1))
    return _evidence(statistics) + _likeness(runs, sizes == 2, lexicon) - length - doubts - 2.5 * fragments


def _are_fragments(runs: list[list[str]], counts: np.ndarray, plausible: np.ndarray) -> np.ndarray:
    """Which runs mostly occur inside one longer and plausible run, as 信息处理者 does in 个人信息处理者."""
    inside: dict[tuple[str, ...], int] = {}
    for row in plausible.tolist():
        run = tuple(runs[row])
        for start, end in combinations(range(len(run) + 1), 2):
            if 1 < end - start < len(run):
                inside[run[start:end]] = max(inside.get(run[start:end], 0), counts[row])
    return 2 * np.array([inside.get(tuple(run), 0) for run in runs]) > counts


def _evidence(found: Statistics) -> np.ndarray:
    """What the text says: a term is frequent, holds its pieces, stands free, and comes in bursts."""
    frequent = 4 * np.log(found.counts.clip(max=SURE)) + 0.35 * np.log(found.counts)
    bound = 0.25 * np.log(found.share * found.share_of_commoner)
    # A piece of a longer term may have many neighbours, but seldom a clause's edge on both of its sides.
    free = 0.8 * found.variety.clip(max=2.6) + 0.6 * np.log(found.at_edge.clip(0.02, 0.2))
    # A document that speaks of a term repeats it, and uses a common phrase once. Short ones repeat neither.
    scattered = (found.documents / found.counts - 0.25).clip(0)
    are_long = ((found.document_length - 500) / 1500).clip(0, 1)
    return frequent + bound + free + 1.5 * found.after_de.clip(max=0.4) - 4 * are_long * scattered


def _likeness(runs: list[list[str]], is_short: np.ndarray, lexicon: Lexicon) -> np.ndarray:
    """What the dictionary says: 局 ends many words and 将 few, and a word's joints occur in other words."""
    firsts, lasts = [run[0] for run in runs], [run[-1] for run in runs]
    joints = np.log1p([min(lexicon.pairs[a[-1] + b[0]] for a, b in pairwise(run)) for run in runs])
    in_words = 0.4 * np.log1p([lexicon.starts[piece] for piece in firsts])
    in_words += 0.55 * np.log1p([lexicon.ends[piece] for piece in lasts])
    # A piece that starts or ends a great many runs makes few of them words.
    in_runs = 0.32 * _log_frequency(firsts) + 0.43 * _log_frequency(lasts)
    likeness = np.where(is_short, 0.7 + 1.05 * joints - 0.6 * in_runs, 0.55 * joints + in_words - in_runs)
    return likeness.clip(max=3)


def _log_frequency(pieces: list[str]) -> np.ndarray:
    counts = Counter(pieces)
    return np.log([counts[piece] for piece in pieces])
