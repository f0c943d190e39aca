"""The rotation into a space, on made-up models."""

from dataclasses import replace

import numpy as np
import pytest

from hanvec.model import space
from hanvec.model.pooling import with_pooling
from hanvec.model.query import Vectors
from hanvec.model.space import OtherSpace, fit_alignment, mean_cosine, shared_rows
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer


def embedded(model):
    texts = ["經濟", "银企", "中国的银行和市场", "学生在北京的大学考试", "第1062条的GDP"]
    return Vectors.of(model, Tokenizer(TextSettings())).embed(texts, normalize=True)


def test_the_error_does_not_add_up_over_the_years(made_up):
    first = champion = made_up(0, noise=0.6)
    for month in range(1, 60):
        model = made_up(month, noise=0.6)
        champion = fit_alignment(model, champion).apply(model)
    at_one_step = fit_alignment(model, first).apply(model)
    np.testing.assert_allclose(champion.vectors, at_one_step.vectors, atol=0.01)


def test_anchors_follow_the_vocabulary(made_up, monkeypatch):
    """In the end no word of the first model is left."""
    monkeypatch.setattr(space, "ANCHORS", 90)
    words = list(np.random.default_rng(0).permutation(made_up(0).words))
    champion = made_up(0, words=words[:100])
    for start in range(20, 101, 20):
        model = made_up(start, words=words[start : start + 100])
        champion = fit_alignment(model, champion).apply(model)
    assert champion.arrays["anchors"].shape == (90, 16)
    whole = made_up(0)  # along the first model's axes
    ours, theirs = shared_rows(champion.words, whole.words)
    assert mean_cosine(champion.vectors[ours], whole.vectors[theirs]) > 0.9


def test_continuity_is_measured_on_words_that_were_not_fitted(made_up):
    """With as many dimensions as words, a rotation fits any words to any others."""
    first, second = (made_up(seed, size=200, noise=100) for seed in (1, 2))
    alignment = fit_alignment(second, first)
    assert mean_cosine(alignment.apply(second).vectors, first.vectors) > 0.6
    assert abs(alignment.continuity) < 0.2


def test_pooled_sentences_keep_the_space(made_up):
    first, second = (with_pooling(made_up(seed)) for seed in (1, 2))
    turned = fit_alignment(second, first).apply(second)
    assert (embedded(turned) * embedded(first)).sum(axis=1).min() > 0.95
    assert mean_cosine(embedded(second), embedded(first)) < 0.85  # the fixed part is the same in both
    np.testing.assert_allclose(turned.arrays["pooling"], with_pooling(turned).arrays["pooling"], atol=1e-3)


def test_models_of_different_kinds_share_no_space(made_up):
    first = made_up(1)
    assert with_pooling(first).space != first.space == made_up(1).space != made_up(2).space
    with pytest.raises(OtherSpace, match="only one of the two has `pooling: weighted`"):
        fit_alignment(with_pooling(made_up(2)), first)
    with pytest.raises(OtherSpace, match="have 0 words in common"):
        fit_alignment(replace(first, words=[f"{word}2" for word in first.words]), first)
