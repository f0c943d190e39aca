"""Find words that the segmenter lacks: runs of its tokens that are frequent, cohere, and stand free."""

import heapq
import itertools
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from hanvec.io.shards import pack, read_shard, shard_path
from hanvec.parallel import ordered_map
from hanvec.progress import progress
from hanvec.text.convert import convert
from hanvec.text.letters import LATIN
from hanvec.text.segment import segmenter
from hanvec.text.terms.ngrams import Candidates, Counts, Runs
from hanvec.text.tokenizer import Tokenizer

# Below this entropy one neighbour nearly always comes along, so the run is only part of a word.
LEAST_VARIETY = 0.5
# The Poisson log-likelihood ratio of a run's count against chance. Below it, the pieces may have merely met.
LEAST_SURPRISE = 12
# Past this count the statistics are sure, and more occurrences say little more.
SURE = 50
# Tokens that make a run a phrase: surely, probably, and often if it starts or ends with one.
_PARTICLES = frozenset("的了是")
_GRAMMAR = frozenset("的了是在和与及或等也都就把被从而但又很更已这那其该此我你他她它们着每各")
_LOOSE = frozenset(
    "将对为到向于以并还最不没一有个过地得之所某后前时中内上下里来去说称要会能可让给由因如若即第两几多"
)
# People's names are words too, but seldom the ones that a field is after.
_SURNAMES = frozenset(
    "王李张刘陈杨黄赵周吴徐孙胡朱何郭林罗郑梁谢宋唐韩冯邓曹彭曾肖董袁潘蒋蔡杜吕沈姚卢姜崔谭汪廖贾邹孟"
)
_GAP = re.compile(f"(?<![{LATIN}0-9]) | (?![{LATIN}0-9])")
_STOP = re.compile("[\n。！？；]")
_REACH = 50


@dataclass(frozen=True)
class Term:
    word: str
    count: int
    cohesion: float  # pointwise mutual information at the weakest joint
    variety: float  # the entropy of the neighbouring characters, on the less varied side
    score: float
    sample: str


def find_terms(
    batches: Iterable[list[str]], tokenizer: Tokenizer, top: int, min_count: int, without: frozenset[str]
) -> list[Term]:
    """The `top` best, in order. The segmenter forgets the words of `without`."""
    with TemporaryDirectory(prefix="hanvec-terms-") as folder:
        counts, shards = Counts(), list[Path]()
        for spaced in ordered_map(partial(_cut, tokenizer, without), batches):
            counts.add(Runs(spaced))
            shards.append(shard_path(Path(folder), len(shards)))
            shards[-1].write_bytes(pack(spaced))
        candidates = Candidates(counts, counts.floor(min_count))
        with progress("terms", len(shards), "shards") as advance:
            for number, shard in enumerate(shards):
                candidates.add(Runs(read_shard(shard)), number)
                advance(1)
        # One word can be cut in two ways, and phrases are yet to go, so more are taken.
        best = heapq.nlargest(2 * top, _terms(candidates, shards, min_count), lambda t: (t.score, t.word))
    found: dict[str, Term] = {}
    for term in best:
        found.setdefault(term.word, term)
    return [term for term in found.values() if not _is_phrase_around_a_term(term, found)][:top]


def _is_phrase_around_a_term(term: Term, found: dict[str, Term]) -> bool:
    """In a dictionary, 检查氪锆阀 would take occurrences from 氪锆阀, which mostly stands elsewhere.

    One more character often makes a word of its own, such as 科创板.
    """
    word = term.word
    spans = itertools.combinations(range(len(word) + 1), 2)
    inside = filter(None, (found.get(word[start:end]) for start, end in spans if end - start < len(word) - 1))
    return any(part.score > term.score and part.count > 2 * term.count for part in inside)


def _cut(tokenizer: Tokenizer, without: frozenset[str], paragraphs: list[str]) -> list[str]:
    """With no guessing, so that every word outside the dictionaries falls into pieces."""
    settings = tokenizer.settings
    cut = segmenter(settings.segment.model_copy(update={"hmm": False}), tokenizer.dictionary, without)
    return cut(convert(settings.convert, "\n".join(paragraphs)).split("\n"))


def _terms(candidates: Candidates, shards: list[Path], min_count: int) -> Iterator[Term]:
    counts, variety = candidates.counts_and_variety()
    pmi = candidates.cohesion[: len(counts)]
    surprise = counts * (pmi - 1 + np.exp(-pmi))
    hopeful = (counts >= min_count) & (variety >= LEAST_VARIETY) & (surprise >= LEAST_SURPRISE)
    for number, shard in enumerate(shards):
        text = "\n".join(["", *read_shard(shard), ""])
        for row in np.flatnonzero(hopeful & (candidates.places[: len(counts), 0] == number)).tolist():
            _, start, end = candidates.places[row].tolist()
            pieces = text[start:end].split()
            if pieces[0] in _PARTICLES or pieces[-1] in _PARTICLES or text[start:end].isascii():
                continue
            count, cohesion, entropy = int(counts[row]), float(candidates.cohesion[row]), float(variety[row])
            score = _evidence(count, cohesion, candidates.share[row], entropy) - _doubt(pieces)
            before = _STOP.split(text[max(start - _REACH, 0) : start])[-1]
            sample = _GAP.sub("", before + text[start:end] + _STOP.split(text[end : end + _REACH])[0])
            word = _GAP.sub("", text[start:end])
            yield Term(word, count, round(cohesion, 2), round(entropy, 2), round(score, 3), sample)


def _evidence(count: int, cohesion: float, share: float, variety: float) -> float:
    """`share` is the part of a piece's occurrences that lie in this run."""
    frequent = 2.5 * math.log(min(count, SURE)) + 0.3 * math.log(count)
    return frequent + 0.1 * cohesion + 0.5 * math.log(share) + 0.6 * (variety + min(variety, 1.5))


def _doubt(pieces: list[str]) -> float:
    """Most words are short, and most long runs are phrases."""
    length = (
        1.1 * min(sum(map(len, pieces)) - 2, 2) + 0.6 * (len(pieces) - 2) + 0.5 * (min(map(len, pieces)) > 1)
    )
    grammar = 3 * (not _GRAMMAR.isdisjoint(pieces)) + 1.2 * (pieces[0] in _LOOSE or pieces[-1] in _LOOSE)
    return length + grammar + 1.5 * (pieces[0] in _SURNAMES)
