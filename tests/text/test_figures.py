"""The figures of docs/benchmarks.md for dictionaries and proposed terms: `pytest -m slow -s` on this file."""

import bz2
import json
import random
import re
import warnings
from collections import Counter
from itertools import accumulate, islice, pairwise

import pytest
import rjieba

from hanvec.io.funnel import Tally
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer
from hanvec.text.wordlist import read_frequencies

pytestmark = pytest.mark.slow
# Not a draw that the ranking's weights were chosen on.
SEED = 2026


@pytest.fixture(scope="module")
def news(shared):
    return shared / "data/corpora/news-2023.txt.bz2"


def spans(tokens):
    return set(pairwise(accumulate(map(len, tokens), initial=0)))


@pytest.mark.parametrize("name", ["IT", "diming", "law", "lishimingren"])
def test_terms_cut_no_more_words_than_in_jieba(shared, news, tmp_path, name):
    with warnings.catch_warnings(action="ignore"):
        import jieba
    with bz2.open(news, "rt", encoding="utf-8") as lines:
        text = "。".join("，".join(line.split()) for line in islice(lines, 0, 60_000, 200))
    path = shared / f"data/wordlists/THUOCL_{name}.txt"
    words = Tokenizer.from_settings(TextSettings(segment={"dictionary": path.name}), path.parent)
    ours = words.step("segment")([text], Tally("segment"))[0].split()
    text, terms = "".join(ours), set(words.dictionary)
    matches = {(start, end) for start, end in spans(ours) if text[start:end] in terms}
    edges = {edge for span in spans(rjieba.cut(text)) for edge in span}
    cutting = {span for span in matches if not edges.issuperset(span)}
    for with_counts in (False, True):
        peer = jieba.Tokenizer()
        peer.tmp_dir = tmp_path
        for word, count in read_frequencies(path, None):
            peer.add_word(word, count if with_counts else None)
        ours_alone = cutting - spans(peer.lcut(text))
        print(f"\n{name}: {len(ours_alone)} of {len(matches)} matches; jieba has counts: {with_counts}")
        assert len(ours_alone) < 0.01 * len(matches)


def test_forgotten_words_are_proposed_again(news, tmp_path, cli):
    counts = Counter()
    with bz2.open(news, "rt", encoding="utf-8") as lines:
        for line in set(lines):
            counts.update(rjieba.cut(line))
    common = [word for word, count in counts.items() if count >= 50 and rjieba.has_word(word)]
    drawn = random.Random(SEED).sample(sorted(filter(re.compile("[一-龥]{2,}").fullmatch, common)), 200)
    (tmp_path / "without.txt").write_text("\n".join(drawn))
    proposals = json.loads(cli("terms", news, "--without", tmp_path / "without.txt", "--json").out)
    asked = Counter(min(len(word), 4) for word in drawn)
    for top in (2000, len(proposals)):
        given = Counter(min(len(term["word"]), 4) for term in proposals[:top] if term["word"] in drawn)
        print(*(f"\nfirst {top}, {size} characters: {given[size]} of {asked[size]}" for size in (2, 3, 4)))
    assert given[2] >= 0.75 * asked[2]
    assert given[3] + given[4] >= 0.5 * (asked[3] + asked[4])
