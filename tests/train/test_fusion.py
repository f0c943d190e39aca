"""Fusing, on made-up encoder vectors, and its cache. `test_bert.py` has the tests with a real encoder."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from support import many_topics, topic_purity

from hanvec.model.folder import Model
from hanvec.model.neighbours import unit
from hanvec.model.unseen import compose
from hanvec.train import cache
from hanvec.train.characters import with_characters
from hanvec.train.fusion import with_encoder
from hanvec.train.settings import ModelSettings

TOPICS = many_topics(20, 30)
# Commonest first, with every topic among the common words.
WORDS = [word for rank in zip(*TOPICS, strict=True) for word in rank]


def noisy(size, noise, seed):
    """Each word near its topic's centre, along axes of this seed's own."""
    random = np.random.default_rng(seed)
    centres = np.tile(random.normal(size=(len(TOPICS), size)), (len(TOPICS[0]), 1))
    return (centres + noise * random.normal(size=centres.shape)).astype(np.float32)


@pytest.fixture
def model():
    return Model(WORDS, np.arange(len(WORDS), 0, -1), noisy(24, 1.5, 0), {})


def encoder_rows(rows):
    return np.hstack([noisy(48, 1, 1)] * 2)[rows]


def test_what_both_know_grows_stronger_along_the_models_own_axes(model):
    rows = np.arange(len(WORDS))
    fused = with_encoder(model, rows, encoder_rows(rows), 1)
    assert topic_purity(fused, TOPICS) > topic_purity(model, TOPICS) + 0.25
    assert (unit(fused.vectors) * unit(model.vectors)).sum(axis=1).mean() > 0.8
    assert fused.arrays["trained"] is model.vectors


def test_words_that_were_not_encoded_gain_too(model):
    rows = np.arange(len(WORDS) // 2)
    fused = with_encoder(model, rows, encoder_rows(rows), 1)
    rare = [words[15:] for words in TOPICS]
    assert topic_purity(fused, rare) > topic_purity(model, rare) + 0.2


@pytest.mark.parametrize(("count", "topic"), [(1000, 0), (5, 1)])
def test_where_they_disagree_the_corpus_wins_if_it_knows_the_word_well(count, topic):
    counts = np.full(len(WORDS), 1000)
    counts[0] = count
    rows = np.arange(len(WORDS))
    misread = encoder_rows(np.append(1, rows[1:]))  # the first word, as one of the second topic
    fused = unit(with_encoder(Model(WORDS, counts, noisy(24, 0.5, 0), {}), rows, misread, 2).vectors)
    assert WORDS[2 + (fused[2:] @ fused[0]).argmax()] in TOPICS[topic]


def test_an_unseen_word_lands_among_the_fused_vectors(model):
    rows, blended = np.arange(len(WORDS)), with_characters(model, 0.5)
    fused = with_encoder(blended, rows, encoder_rows(rows), 1)
    nearest = (unit(fused.vectors) @ compose(fused, {}, TOPICS[3][0][0] * 2).vector).argmax()
    assert WORDS[nearest] in TOPICS[3]
    assert fused.arrays["trained"] is model.vectors


@pytest.mark.parametrize("key", ["encoder", "encoder_words"])
def test_an_encoder_without_a_weight_is_refused(key):
    with pytest.raises(ValidationError, match="has no effect without 'encoder_weight'"):
        ModelSettings(algorithm="skipgram", **{key: {"encoder": "name", "encoder_words": 5000}[key]})


def test_a_model_without_an_encoder_records_none_of_its_keys():
    assert not [key for key in ModelSettings(algorithm="skipgram").parameters(1) if "encoder" in key]


class Counting:
    def __init__(self):
        self.asked = []

    def __call__(self, items):
        self.asked += items
        return rows_of(items)


def rows_of(items):
    return np.array([[len(item), sum(item)] for item in items], np.float32).reshape(-1, 2)


@given(st.lists(st.lists(st.lists(st.integers(0, 3), max_size=3), min_size=1, max_size=12), max_size=4))
def test_the_cache_gives_each_items_own_row(tmp_path_factory, months):
    folder = tmp_path_factory.mktemp("cache") / "version"
    for items in months:
        assert np.array_equal(cache.cached(Counting(), items, 2, folder), rows_of(items))
        again = Counting()
        assert np.array_equal(cache.cached(again, items, 2, folder), rows_of(items))
        assert again.asked == []


def test_only_new_words_are_encoded_and_old_ones_do_not_pile_up(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "CHUNK", 10)
    for month in range(12):
        encode = Counting()
        cache.cached(encode, [[n] for n in range(20 * month, 20 * month + 100)], 2, tmp_path / "one")
        assert len(encode.asked) == (20 if month else 100)
    assert len(list((tmp_path / "one").iterdir())) == 10
    cache.cached(encode, [[1]], 2, tmp_path / "another encoder")
    assert [path.name for path in tmp_path.iterdir()] == ["another encoder"]


def test_a_damaged_file_of_the_cache_is_made_again(tmp_path, capsys):
    items = [[1], [2, 3]]
    cache.cached(Counting(), items, 2, tmp_path / "one")
    (file,) = (tmp_path / "one").iterdir()
    file.write_bytes(file.read_bytes()[:-4] + bytes(4))
    assert np.array_equal(cache.cached(Counting(), items, 2, tmp_path / "one"), rows_of(items))
    assert "damaged" in capsys.readouterr().err
