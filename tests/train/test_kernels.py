"""Each kernel against a slow, exact reference."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import encoded, topical

from hanvec.corpus.encoded import EncodedCorpus
from hanvec.train import softmax
from hanvec.train.glove import cooccurrence
from hanvec.train.glove import fit as glove
from hanvec.train.kernels.jit import kernel
from hanvec.train.kernels.maths import draw, exp, log
from hanvec.train.kernels.pool import Jobs, ThreadPool
from hanvec.train.kernels.schedule import GROUPS, in_turn, waves
from hanvec.train.kernels.simd import LANES, aligned, load, store, total
from hanvec.train.settings import ModelSettings
from hanvec.train.weights import Weights
from hanvec.train.word2vec import cbow, skipgram
from hanvec.train.word2vec.sampler import alias_table, noise_word
from hanvec.train.word2vec.step import NOISE, PAIRS, TARGETS, Scratch, pad, step
from hanvec.train.word2vec.windows import SLICES, Corpus, Windows

seeds = st.integers(0, 2**32 - 1)


def matrix(rng, rows, size, scale=0.3):
    made = aligned(rows, size)
    made[:, :size] = rng.randn(rows, size) * scale
    return made


def numeric_gradient(function, array):
    gradient = np.zeros(array.shape)
    for place in np.ndindex(array.shape):
        array[place] += 1e-5
        above = function()
        array[place] -= 2e-5
        gradient[place] = (above - function()) / 2e-5
        array[place] += 1e-5
    return gradient


@kernel
def _exp_and_log(values, exps, logs):
    store(exps, 0, exp(load(values, 0)))
    store(logs, 0, log(load(exps, 0)))


@given(st.lists(st.floats(-80, 80, width=32), min_size=LANES, max_size=LANES))
def test_exp_and_log(values):
    values, (exps, logs) = np.float32(values), np.zeros((2, LANES), np.float32)
    _exp_and_log(values, exps, logs)
    np.testing.assert_allclose(exps, np.exp(values.astype(float)), rtol=5e-7)
    np.testing.assert_allclose(logs, np.log(exps.astype(float)), rtol=5e-7, atol=2e-7)


@kernel
def _draw_noise(table, counts):
    for number in range(200_000):
        counts[noise_word(table, 0, len(table), draw(7, number))] += 1


@settings(max_examples=30)
@given(st.lists(st.integers(1, 10_000), min_size=1, max_size=30))
def test_noise_follows_the_mass(mass):
    mass, counts = np.array(mass), np.zeros(len(mass))
    _draw_noise(alias_table(np.arange(len(mass)), mass), counts)
    np.testing.assert_allclose(counts / counts.sum(), mass / mass.sum(), atol=0.006)


@pytest.mark.parametrize("groups", [1, 16, 32])
def test_jobs_that_may_run_together_share_no_rows(groups):
    jobs = in_turn(waves(groups))
    blocks = list(zip(jobs.homes.tolist(), waves(groups).ravel().tolist(), strict=True))
    assert sorted(blocks) == list(np.ndindex(groups, groups))
    for job, (word, context) in enumerate(blocks):
        assert jobs.after[job] <= job
        for other, theirs in blocks[jobs.after[job] : job]:
            assert other != word
            assert theirs != context


@kernel
def _step(vectors, context, batch, count, negative, weight, rate, scores):
    pad(batch, count, negative)
    return total(
        step(vectors, None, None, context, None, batch, batch, count, negative, weight, rate, scores)
    )


@settings(max_examples=15)
@given(seeds, st.integers(1, PAIRS), st.integers(1, 7), st.sampled_from([3, 20]))
def test_a_step_descends_the_loss(seed, count, negative, size):
    rng = np.random.RandomState(seed)
    vectors, context = matrix(rng, 4, size), matrix(rng, 6, size)
    inputs, targets, noise = (
        rng.randint(4, size=count),
        rng.randint(6, size=count),
        rng.randint(6, size=negative),
    )
    v, c, rate = vectors.astype(float), context.astype(float), 1e-3

    def loss():
        against = np.logaddexp(0, v[inputs] @ c[noise].T) * (targets[:, None] != noise)
        return np.logaddexp(0, -(v[inputs] * c[targets]).sum(axis=1)).sum() + 0.9 * against.sum()

    scratch = Scratch.empty(1, negative)
    batch = scratch.batches[0, 0]
    for start, rows in ((0, inputs), (TARGETS, targets), (NOISE, noise)):
        batch[start : start + len(rows)] = rows * vectors.shape[1]
    found = _step(vectors, context, batch, count, negative, 0.9, rate, scratch.scores[0])
    assert found == pytest.approx(loss(), rel=5e-3)
    for before, after in ((v, vectors), (c, context)):
        np.testing.assert_allclose(
            (before - after) / rate, numeric_gradient(loss, before), atol=0.03, rtol=0.02
        )


@kernel
def _bits(seed, out):
    for token in range(len(out)):
        out[token] = draw(seed, token)


def random_round(seed, window):
    """A corpus cut into slices anywhere, and the context of each of its centres as the definition has it."""
    rng = np.random.RandomState(seed)
    offsets = np.append(0, rng.randint(1, 30, 12).cumsum())
    ids, bits = rng.randint(40, size=offsets[-1]).astype(np.int32), np.zeros(offsets[-1], np.int64)
    rows = np.where(np.arange(40) < 36, np.arange(40), -1).astype(np.int32)
    keep = np.where(rows < 0, 0, rng.choice([2**30, 2**31], 40)).astype(np.uint32)
    _bits(seed, bits)
    expected = []
    for start, stop in pairwise(offsets):
        kept = [t for t in range(start, stop) if bits[t] >> 32 < keep[ids[t]]]
        for place, token in enumerate(kept if len(kept) > 1 else []):
            reach = 1 + ((bits[token] & 0xFFFFFFFF) * window >> 32)
            around = kept[max(place - reach, 0) : place] + kept[place + 1 : place + 1 + reach]
            expected.append((ids[token], ids[around].tolist()))
    marks = np.arange(SLICES + 1) * len(ids) // SLICES
    corpus, slices = Corpus(ids, offsets, rows, keep, window, seed), np.column_stack([marks[:-1], marks[1:]])
    return corpus, slices, Windows.empty(len(ids) // SLICES + 1, window), expected


@settings(max_examples=40)
@given(seeds, st.integers(1, 6))
def test_skipgram_lists_every_pair_in_its_block(seed, window):
    corpus, slices, windows, expected = random_round(seed, window)
    group = (np.arange(36) % GROUPS).astype(np.uint8)
    out = skipgram.Pairs(np.zeros((SLICES, 400), np.int64), np.zeros((SLICES, 16 * GROUPS + 2), np.int64))
    with ThreadPool() as pool:
        pool.run(skipgram._sort, Jobs.independent(SLICES), corpus, slices, windows, group, out)
    found = Counter()
    for pairs, bounds in zip(*out, strict=True):
        for block in np.flatnonzero(np.diff(bounds[:-1])):
            for pair in pairs[bounds[block] : bounds[block + 1]].tolist():
                word, other = divmod(pair, 2**32)
                assert divmod(block, GROUPS) == (group[word] % 16, group[other])
                found[word, other] += 1
    assert found == Counter((word, other) for word, around in expected for other in around)


@kernel
def _average_and_spread(windows, number, weights, hidden, changes, spread, sums):
    span, columns = (windows.spans[number, 0], windows.spans[number, 1]), (0, hidden.shape[1])
    cbow.average(windows, number, span, columns, weights.vectors, hidden, 32, sums)
    cbow.spread(windows, number, span, columns, spread, changes, 32, sums, True)


@settings(max_examples=40)
@given(seeds, st.integers(1, 6))
def test_cbow_averages_each_window_and_spreads_its_gradient(seed, window):
    corpus, slices, windows, expected = random_round(seed, window)
    rng = np.random.RandomState(seed)
    vectors, changes, hidden, moved = (
        matrix(rng, 36, 20),
        matrix(rng, 512, 20),
        aligned(512, 20),
        aligned(36, 20),
    )
    with ThreadPool() as pool:
        pool.run(cbow._cut, Jobs.independent(SLICES), corpus, slices, windows)
    for number in range(SLICES):
        arrays = Weights(vectors, vectors), hidden, changes, Weights(moved, moved), aligned(50, 20).ravel()
        _average_and_spread(windows, number, *arrays)
    slots = [
        32 * number + i for number, (start, stop) in enumerate(windows.spans) for i in range(stop - start)
    ]
    reference = np.zeros(moved.shape)
    for slot, (_, around) in zip(slots, expected, strict=True):
        np.testing.assert_allclose(hidden[slot], vectors[around].mean(axis=0), atol=1e-5)
        np.add.at(reference, around, changes[slot] / len(around))
    np.testing.assert_allclose(moved, reference, atol=1e-5)


@kernel
def _descend(rows, scalars, target, weight, size, rate):
    pair = 0, 1
    sums = glove.sweep(rows, pair, np.float32(0), np.float32(0), pair, pair)
    word, context, cost = glove.adagrad(
        scalars, pair, sums, np.float32(target), np.float32(weight), size, rate
    )
    glove.sweep(rows, pair, word, context, pair, pair)
    return cost


@settings(max_examples=20)
@given(seeds, st.floats(-2, 8), st.floats(0.01, 1))
def test_gloves_gradient(seed, target, weight):
    rng = np.random.RandomState(seed)
    rows, scalars = matrix(rng, 2, 20), np.full((2, 4), 4, np.float32)
    scalars[:, glove.BIAS] = rng.randn(2)
    w, b = rows.astype(float), scalars[:, glove.BIAS].astype(float)

    def cost():
        return 0.5 * weight * (w[0] @ w[1] + b.sum() - target) ** 2

    assert _descend(rows, scalars, target, weight, 20, 0.1) == pytest.approx(cost(), rel=1e-4, abs=1e-6)
    by_w, by_b = numeric_gradient(cost, w), numeric_gradient(cost, b)
    np.testing.assert_allclose(w - rows, 0.1 * by_w / 2, atol=1e-5)
    np.testing.assert_allclose(b - scalars[:, glove.BIAS], by_b / 2, atol=1e-5)
    np.testing.assert_allclose(scalars[:, glove.SQUARES] - 4, ((0.1 * by_w) ** 2).sum(axis=1) / 20, atol=1e-5)


@given(st.sets(st.tuples(st.integers(0, 300 * glove.TILE), st.integers(0, 300 * glove.TILE))))
def test_a_blocks_records_come_tile_by_tile(pairs):
    words, contexts = np.array(sorted(pairs), np.int64).reshape(-1, 2).T.copy()
    block = cooccurrence.Block((0, 1), words, contexts, words % 50 + 1.0)
    records = glove.shuffled_records(block, ModelSettings(algorithm="glove"))
    found = records[["word", "context"]].tolist()
    assert sorted(found) == sorted(pairs)
    tiles = [(word // glove.TILE, context // glove.TILE) for word, context in found]
    assert tiles == sorted(tiles)
    np.testing.assert_allclose(np.exp(records["log"]), records["word"] % 50 + 1, rtol=1e-5)


def test_the_records_of_a_tile_are_shuffled(monkeypatch):
    monkeypatch.setattr(glove, "TILE", 20)
    words, contexts = np.divmod(np.arange(1600), 40)
    block = cooccurrence.Block((0, 1), words, contexts, np.ones(1600))
    for tile in glove.shuffled_records(block, ModelSettings(algorithm="glove")).reshape(4, 400):
        assert np.ptp(tile["word"]) == np.ptp(tile["context"]) == 19
        assert abs(np.corrcoef(tile["word"], np.arange(400))[0, 1]) < 0.2


@pytest.mark.parametrize("budget", ["4GB", "1MB"])
def test_cooccurrence_under_any_budget(tmp_path, monkeypatch, budget):
    monkeypatch.setenv("HANVEC_MEMORY", budget)
    monkeypatch.setattr(cooccurrence, "PIECE", 7001)
    paragraphs = [[*words[:5], f"稀{n}", *words[5:]] for n, words in enumerate(topical(2500))]
    corpus = EncodedCorpus(encoded(tmp_path, paragraphs))
    vocabulary, found, expected = corpus.vocabulary(2), {}, Counter()
    index = {word: row for row, word in enumerate(vocabulary.words)}
    for rows in ([index[word] for word in words if word in index] for words in paragraphs):
        for distance in range(1, 6):
            for one, other in zip(rows, rows[distance:], strict=False):
                expected[one, other] += 1 / distance
                expected[other, one] += 1 / distance

    def take(block):
        for word, context, count in zip(block.words, block.contexts, block.counts, strict=True):
            one, other = word * GROUPS + block.groups[0], context * GROUPS + block.groups[1]
            found[one, other] = found[other, one] = count

    cooccurrence.count(corpus, vocabulary.rows, 5, tmp_path / "spill", take)
    assert found == pytest.approx(dict(expected))


@pytest.mark.parametrize("algorithm", ["skipgram", "cbow"])
@pytest.mark.parametrize("contexts", [[[1], [2]], [[1, 2, -1], [0, 4, 4]]])
def test_the_softmaxs_gradients(algorithm, contexts):
    w, c = np.random.RandomState(0).randn(2, 5, 3)
    x, t = softmax.examples(algorithm, np.array([0, 3]), np.array(contexts), 5)
    _, by_w, by_c = softmax.gradients(w, c, x, t)
    for array, gradient in ((w, by_w), (c, by_c)):
        numeric = numeric_gradient(lambda: softmax.gradients(w, c, x, t)[0], array)
        np.testing.assert_allclose(gradient, numeric, atol=1e-6)
