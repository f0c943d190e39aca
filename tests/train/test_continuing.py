from dataclasses import replace

import numpy as np
import pytest
from support import encoded, many_topics, topic_purity, topical, trained

from hanvec import HanvecError
from hanvec.exports.vectors import write_word2vec
from hanvec.io.files import sha256
from hanvec.model.folder import read_model
from hanvec.model.neighbours import unit
from hanvec.settings import parse
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer

OLD = many_topics()
# Half of the old topics, each with ten new words.
NEW = [old + new for old, new in zip(OLD, many_topics(20, 10, 0x5000), strict=False)]
KINDS = [{}, {"algorithm": "cbow"}, {"algorithm": "glove"}, {"engine": "gensim"}, {"characters": 0.5}]


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    return [
        encoded(tmp_path_factory.mktemp("c"), topical(n, topics=t)) for n, t in ((8000, OLD), (3000, NEW))
    ]


@pytest.fixture(scope="module")
def start(corpora):
    return trained(corpora[0], corpora[0].with_name("start"))


def cosines(one, other, words):
    return np.sum(
        [*map(np.multiply, *(unit(m.vectors[[m.words.index(w) for w in words]]) for m in (one, other)))], 1
    )


@pytest.mark.parametrize("settings", KINDS, ids=str)
def test_new_words_are_learnt_and_old_ones_kept(corpora, tmp_path, settings):
    old = trained(corpora[0], tmp_path / "old", **settings)
    trained(corpora[1], tmp_path / "new", init_from=str(tmp_path / "old"), **settings)
    new = read_model(tmp_path / "new")
    assert set(new.words) == {word for topic in OLD + NEW for word in topic}
    assert list(new.counts) == sorted(new.counts, reverse=True)
    assert cosines(old, new, OLD[-1]).min() > (0.95 if "characters" in settings else 0.9999)
    assert cosines(old, new, OLD[0]).mean() > 0.9
    assert topic_purity(new, NEW + OLD[20:]) > 0.9


def test_from_very_long_vectors(corpora, start, tmp_path):
    write_word2vec(replace(start, vectors=400 * unit(start.vectors)), tmp_path / "long.txt")
    new = trained(corpora[1], tmp_path / "new", init_from=str(tmp_path / "long.txt"))
    assert cosines(start, new, OLD[-1]).min() > 0.9999
    assert topic_purity(new, NEW + OLD[20:]) > 0.9


def test_from_anyones_file_on_any_number_of_threads(corpora, start, tmp_path, monkeypatch):
    write_word2vec(start, tmp_path / "theirs.txt")
    for threads in "13":
        monkeypatch.setenv("HANVEC_WORKERS", threads)
        new = trained(corpora[1], tmp_path / threads, init_from=str(tmp_path / "theirs.txt"))
    assert sha256(tmp_path / "1") == sha256(tmp_path / "3")
    assert cosines(start, new, OLD[0]).mean() > 0.95
    assert topic_purity(new, NEW + OLD[20:]) > 0.9


def test_what_cannot_be_continued(corpora, start, tmp_path):
    with pytest.raises(HanvecError, match="Set size to 24"):
        trained(corpora[1], tmp_path / "m", init_from=str(start.folder), size=32)
    other = Tokenizer(parse(TextSettings, {"convert": {"engine": "none"}}))
    with pytest.raises(HanvecError, match="another script conversion"):
        trained(encoded(tmp_path / "a", NEW, other), tmp_path / "m", init_from=str(start.folder))
    larger = encoded(tmp_path / "b", NEW, Tokenizer(TextSettings(), ("青石河",)))
    assert len(trained(larger, tmp_path / "m", init_from=str(start.folder)).words) == 1800
