"""Each kernel against a slow, exact reference."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import encoded, topical

from hanvec.corpus.encoded import EncodedCorpus
from hanvec.io.jit import kernel
from hanvec.train import softmax
from hanvec.train.glove import cooccurrence
from hanvec.train.glove import fit as glove
from hanvec.train.glove.cooccurrence import GROUPS
from hanvec.train.kernels.lockstep import NONE, claim, in_lockstep, publish
from hanvec.train.kernels.maths import draw, exp, log
from hanvec.train.kernels.simd import LANES, aligned, load, store
from hanvec.train.settings import ModelSettings
from hanvec.train.weights import Weights
from hanvec.train.word2vec import shards
from hanvec.train.word2vec.plan import Plan
from hanvec.train.word2vec.sampler import alias_table, noise_word
from hanvec.train.word2vec.step import NOISE, SIDES, USED
from hanvec.train.word2vec.windows import SLICES, Corpus, luck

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
        counts[noise_word(table, draw(7, number))] += 1


@settings(max_examples=30)
@given(st.lists(st.integers(1, 10_000), min_size=1, max_size=30))
def test_noise_follows_the_mass(mass):
    mass, counts = np.array(mass), np.zeros(len(mass))
    _draw_noise(alias_table(mass), counts)
    np.testing.assert_allclose(counts / counts.sum(), mass / mass.sum(), atol=0.006)


def test_the_blocks_of_a_wave_share_no_rows_and_every_block_has_a_wave():
    for groups in (*glove.waves(), *glove.waves().T):
        assert sorted(groups) == list(range(GROUPS))


@kernel
def _luck(corpus, out):
    for token in range(len(out)):
        out[token, 0], out[token, 1] = luck(corpus, token)


def random_corpus(seed, window, epoch=0):
    """A corpus, and for each of its tokens whether it is kept and how far it reaches."""
    rng = np.random.RandomState(seed)
    offsets = np.append(0, rng.randint(1, 60, 24).cumsum())
    ids, lucks = rng.randint(40, size=offsets[-1]).astype(np.int32), np.zeros((offsets[-1], 2), int)
    rows = np.where(np.arange(40) < 36, np.arange(40), -1).astype(np.int32)
    keep = np.where(rows < 0, 0, rng.choice([2**30, 2**31], 40)).astype(np.uint32)
    corpus = Corpus(ids, offsets, rows, keep, window, seed, epoch)
    _luck(corpus, lucks)
    return corpus, lucks


def test_over_the_epochs_every_token_gets_its_share_and_every_reach():
    corpus, _ = random_corpus(1, 5)
    lucks = np.array([random_corpus(1, 5, epoch)[1] for epoch in range(30)])
    np.testing.assert_allclose(lucks[:, :, 0].mean(axis=0), corpus.keep[corpus.ids] / 2**31, atol=0.07)
    for reach in range(1, 6):
        np.testing.assert_allclose((lucks[:, :, 1] == reach).mean(axis=0), 0.2, atol=0.07)
        assert (lucks[0, :, 1] == reach).mean() == pytest.approx(0.2, abs=0.05)


def planned_round(seed, window, negative, cbow):
    """The plan of a corpus that is cut into slices anywhere, and each centre's context by the definition."""
    (corpus, lucks), windows = random_corpus(seed, window), []
    for start, stop in pairwise(corpus.offsets):
        kept = [token for token in range(start, stop) if lucks[token, 0]]
        for place, token in enumerate(kept if len(kept) > 1 else []):
            reach = lucks[token, 1]
            around = kept[max(place - reach, 0) : place] + kept[place + 1 : place + 1 + reach]
            windows.append((corpus.ids[token], corpus.ids[around].tolist()))
    edges = np.arange(SLICES + 1) * len(corpus.ids) // SLICES
    plan = Plan.empty(len(corpus.ids) // SLICES + 1, window, negative, cbow)
    with ThreadPoolExecutor(2) as pool:
        count = plan.fill(
            pool, corpus, np.column_stack([edges[:-1], edges[1:]]), alias_table(np.ones(36)), seed
        )
    assert count == (len(windows) if cbow else sum(len(around) for _, around in windows))
    return plan, windows


def predictions_of(plan):
    """Each prediction's run, input, target and noise words."""
    for run, length in enumerate(plan.lengths):
        for step in plan.steps[run, :length].tolist():
            for side, lane in np.ndindex(SIDES, LANES):
                if step[USED + side] >> lane & 1:
                    yield run, step[lane], step[(1 + side) * LANES + lane], step[NOISE:][: plan.negative]


@settings(max_examples=30)
@given(seeds, st.integers(1, 6))
def test_skipgram_plans_every_pair_once(seed, window):
    plan, windows = planned_round(seed, window, 5, cbow=False)
    found = Counter((word, target) for _, word, target, _ in predictions_of(plan))
    assert found == Counter((word, other) for word, around in windows for other in around)


@settings(max_examples=40)
@given(
    seeds, st.booleans(), st.integers(1, 7), st.integers(1, 7), st.sampled_from([3, 20, 200, 300]), st.data()
)
def test_a_round_descends_the_loss(seed, cbow, window, negative, size, data):
    plan, windows = planned_round(seed, window, negative, cbow)
    if cbow:
        in_order = sorted(predictions_of(plan), key=lambda one: (one[0] % SLICES, one[0], one[1]))
        assert [target for _, _, target, _ in in_order] == [centre for centre, _ in windows]
        examples = [(around, *one[2:]) for one, (_, around) in zip(in_order, windows, strict=True)]
    else:
        examples = [([word], target, noise) for _, word, target, noise in predictions_of(plan)]
    rng, rate, divide = np.random.RandomState(seed), 2e-5, data.draw(st.booleans())
    weights = Weights(matrix(rng, 36, size, 0.1), matrix(rng, 36, size, 0.1))
    v, c = weights.vectors.astype(float), weights.context.astype(float)
    by_v, by_c = np.zeros_like(v), np.zeros_like(c)
    for around, target, noise in examples:
        hidden, rows = v[around].mean(axis=0), [target, *noise]
        errors = 1 / (1 + np.exp(-c[rows] @ hidden)) - np.eye(len(rows))[0]
        np.add.at(by_c, rows, np.outer(errors, hidden))
        np.add.at(by_v, around, errors @ c[rows] / (len(around) if divide else 1))

    threads = min(data.draw(st.integers(1, 4)), v.shape[1] // LANES)
    space = shards.Shards.of(weights, plan, window, threads)
    for array in weights[:2]:
        shards.reshard(array, 1, threads)
    with ThreadPoolExecutor(threads) as pool:
        turns, errors = np.flatnonzero(plan.lengths).max() + 2, np.zeros((threads, 16))
        in_lockstep(pool, threads, turns, shards.learn, plan, space, divide, rate, errors)
    for before, after, gradient in (v, space.vectors, by_v), (c, space.context, by_c):
        found = (before - np.hstack(after)) / rate
        np.testing.assert_allclose(found, gradient, atol=0.01 * np.abs(gradient).max())


@kernel
def _take_turns(board, thread, finished):
    turn, part = claim(board, thread, NONE)
    while part != NONE:
        least = turn
        for other in range(len(finished)):
            least = min(least, finished[other, turn])
        finished[part, turn + 1] += least + 1
        publish(board, part)
        turn, part = claim(board, thread, part)


@pytest.mark.parametrize(("parts", "running"), [(2, 2), (4, 4), (4, 1), (3, 2)])
def test_each_turn_is_taken_once_and_sees_the_turn_before(parts, running):
    finished = np.zeros((parts, 2001), int)
    with ThreadPoolExecutor(running) as pool:
        in_lockstep(pool, parts, 2000, _take_turns, finished)
    assert (finished == np.arange(2001)).all()


def test_an_error_in_one_thread_ends_the_others():
    def work(board, thread):
        if thread:
            raise ZeroDivisionError

    with ThreadPoolExecutor(2) as pool, pytest.raises(ZeroDivisionError):
        in_lockstep(pool, 2, 5, work)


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
