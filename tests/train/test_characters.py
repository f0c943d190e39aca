import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from support import encoded, many_topics, topical, trained

from hanvec.model.query import UnknownWord, Vectors
from hanvec.train.characters import PENALTY, ridge
from hanvec.train.kernels.products import sparse_times, times


@settings(max_examples=30)
@given(st.integers(0, 2**32 - 1), st.integers(1, 8))
def test_ridge_equals_the_closed_form(seed, width):
    rng = np.random.RandomState(seed)
    features, targets, weights = np.float32(rng.rand(30, width) < 0.3), rng.randn(30, 4), rng.rand(30) + 0.5
    exact = np.linalg.solve(
        features.T * weights @ features + PENALTY * np.eye(width), features.T * weights @ targets
    )
    found = ridge(sparse.csr_array(features), np.float32(targets), np.float32(weights))
    np.testing.assert_allclose(found, exact, atol=1e-4)


def test_an_unseen_word_lands_among_its_kind(tmp_path):
    topics = many_topics(10, 20)
    unseen = topics[3].pop()
    trained(encoded(tmp_path, topical(2000, topics=topics)), tmp_path / "m", characters=0.9, epochs=10)
    vectors = Vectors(tmp_path / "m")
    assert {word for word, _ in vectors.similar(unseen, 5)} < set(topics[3])
    with pytest.raises(UnknownWord):
        vectors.vector("龘龘")


def test_a_vocabulary_with_no_han(tmp_path):
    model = trained(encoded(tmp_path, [["a", "b", "c"]] * 50), tmp_path / "m", characters=1)
    assert not model.chars
    assert np.isfinite(Vectors(tmp_path / "m").vector("a")).all()


@settings(max_examples=30)
@given(st.integers(0, 2**32 - 1), st.integers(1, 8))
def test_products_round_each_step_in_order(seed, width):
    rng = np.random.RandomState(seed)
    left, right = (np.float32(rng.rand(*shape) * (rng.rand(*shape) < 0.5)) for shape in ((6, 9), (9, width)))
    exact = np.zeros((6, width), np.float32)
    for middle in range(9):
        exact += left[:, middle, None] * right[middle]
    assert (times(sparse.csr_array(left), right) == exact).all()
    assert (sparse_times(sparse.csr_array(left), sparse.csr_array(right)).toarray() == exact).all()
