"""Find words that the segmenter lacks: runs of its tokens that are frequent, cohere, and stand free."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from hanvec.io.places import Batch
from hanvec.io.shards import pack, read_shard, shard_path
from hanvec.parallel import ordered_map
from hanvec.progress import progress
from hanvec.text.convert import convert
from hanvec.text.letters import unspaced
from hanvec.text.segment import segmenter
from hanvec.text.terms.grammar import cannot_be_term
from hanvec.text.terms.lexicon import Lexicon
from hanvec.text.terms.ngrams import Candidates, Counts
from hanvec.text.terms.runs import Runs
from hanvec.text.terms.score import scores
from hanvec.text.tokenizer import Tokenizer

# Below this entropy one neighbour nearly always comes along, so the run is only part of a word.
LEAST_VARIETY = 0.5
# The Poisson log-likelihood ratio of a run's count against chance. Below it, the pieces may have merely met.
LEAST_SURPRISE = 12
_STOP = re.compile("[\n。！？；]")


@dataclass(frozen=True)
class Term:
    word: str
    count: int
    cohesion: float  # pointwise mutual information at the weakest joint
    variety: float  # the entropy of the neighbouring characters, on the less varied side
    score: float
    sample: str
    documents: int = 0


def find_terms(
    batches: Iterable[Batch],
    tokenizer: Tokenizer,
    top: int,
    min_count: int,
    without: frozenset[str],
    min_documents: int = 1,
) -> list[Term]:
    """Propose the `top` best terms, in order. The segmenter forgets the words of `without`.

    With `min_documents` above 1 a term has no sample, which could quote what the limit is to keep out.
    """
    found = _count(batches, tokenizer, min_count, without)
    surprise = found.counts * (found.cohesion - 1 + np.exp(-found.cohesion))
    hopeful = (found.counts >= min_count) & (found.variety >= LEAST_VARIETY) & (surprise >= LEAST_SURPRISE)
    found = found[hopeful & (found.documents >= min_documents)]
    listed = {*tokenizer.dictionary, *(word for word, _ in tokenizer.frequencies)}
    found = found[[not cannot_be_term(run.split()) and unspaced(run) not in listed for run in found.run]]
    if not len(found):
        return []
    rated = scores(found, Lexicon(without)).round(3)
    # One word can be cut in two ways, and phrases are yet to go, so more are taken.
    best = np.argsort(-rated, stable=True)[: 2 * top]
    terms = [_term(found[row], rated[row], quote=min_documents == 1) for row in best]
    distinct: dict[str, Term] = {}
    for term in sorted(terms, key=lambda term: (-term.score, term.word)):
        distinct.setdefault(term.word, term)
    return [term for term in distinct.values() if not _is_phrase_around_a_term(term, distinct)][:top]


def _count(
    batches: Iterable[Batch], tokenizer: Tokenizer, min_count: int, without: frozenset[str]
) -> np.recarray:
    """Segment the text into temporary shards, and pass over it twice."""
    counts, documents = Counts(), list[np.ndarray]()
    with TemporaryDirectory(prefix="hanvec-terms-") as folder:
        for spaced, numbers in ordered_map(partial(_cut, tokenizer, without), batches):
            counts.add(Runs(spaced))
            shard_path(Path(folder), len(documents)).write_bytes(pack(spaced))
            documents.append(numbers)
        candidates = Candidates(counts, counts.floor(min_count))
        with progress("terms", len(documents), "shards") as advance:
            for shard, numbers in enumerate(documents):
                candidates.add(Runs(read_shard(shard_path(Path(folder), shard))), numbers)
                advance(1)
    return candidates.statistics()


def _cut(tokenizer: Tokenizer, without: frozenset[str], batch: Batch) -> tuple[list[str], np.ndarray]:
    """Segment with no guessing, so that every word outside the dictionaries falls into pieces.

    Each paragraph's document comes back too.
    """
    settings = tokenizer.settings.segment.model_copy(update={"hmm": False})
    cut = segmenter(settings, tokenizer.dictionary, without, tokenizer.frequencies)
    spaced = cut(convert(tokenizer.settings.convert, "\n".join(batch)).split("\n"))
    return spaced, batch.places.documents_of_paragraphs()


def _term(found: np.record, score: float, quote: bool) -> Term:
    sentence = _STOP.split(found.before)[-1] + found.run + _STOP.split(found.after)[0]
    return Term(
        word=unspaced(found.run),
        count=int(found.counts),
        cohesion=round(float(found.cohesion), 2),
        variety=round(float(found.variety), 2),
        score=float(score),
        sample=unspaced(sentence) if quote else "",
        documents=int(found.documents),
    )


def _is_phrase_around_a_term(term: Term, found: dict[str, Term]) -> bool:
    """Return whether the term holds a better and far commoner one, as 检查氪锆阀 holds 氪锆阀.

    One more character often makes a word of its own, such as 科创板.
    """
    word = term.word
    spans = itertools.combinations(range(len(word) + 1), 2)
    inside = filter(None, (found.get(word[start:end]) for start, end in spans if end - start < len(word) - 1))
    return any(part.score > term.score and part.count > 2 * term.count for part in inside)
