import csv
import json
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from support import run, saved

import hanvec
from hanvec import HanvecError
from hanvec.model import neighbours
from hanvec.model.neighbours import FastSearch, Search

# Written by the first release, and never to be changed: every later one must open it.
FORMAT_1 = Path(__file__).parent / "format-1"
WORDS = ["中国", "北京", "法国", "巴黎", "经济", "=1,2"]
VECTORS = np.float32([[1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 1, 1], [1, 0, -0.2], [0, -1, 0]])


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return saved(tmp_path / "models/m", WORDS, VECTORS).folder


def test_format_1_opens_whole():
    vectors = hanvec.load(FORMAT_1)
    assert isinstance(vectors, KeyedVectors)
    assert isinstance(vectors.vectors, np.memmap)
    assert vectors.index_to_key == ["经济", "市场", "青石河", "河流"]
    assert vectors["經濟"].tolist() == [1, 0]
    assert vectors.tokens("青石河的經濟") == ["青石河", "经济"]
    assert vectors["河河"].tolist() == [0, 2]
    assert vectors.embed(["青石河的經濟", "OK"]).tolist() == [[0.5, 0.5], [0, 0]]
    assert vectors.most_similar("經濟", topn=1)[0][0] == "市场"


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        (
            "model.json",
            lambda data: data.replace(b'"format": 1', b'"format": 99'),
            "format 99, which is newer",
        ),
        ("model.json", lambda data: data[:20], "not valid JSON"),
        ("vectors.npy", lambda data: data[:-4], "vectors.npy is cut short"),
        ("vocab.tsv", lambda data: data.partition(b"\n")[2], "has 4 rows, but vocab.tsv has 3"),
        ("dictionary.txt", None, "dictionary.txt is missing"),
    ],
)
def test_a_newer_or_damaged_model_is_refused(tmp_path, name, change, message):
    file = shutil.copytree(FORMAT_1, tmp_path / "m") / name
    file.write_bytes(change(file.read_bytes())) if change else file.unlink()
    with pytest.raises(HanvecError, match=message):
        hanvec.load(tmp_path / "m")


def test_loading_imports_no_pipeline():
    code = f"import hanvec, sys; hanvec.load({str(FORMAT_1)!r})['經濟']; print(*sys.modules)"
    assert not {"dvc", "mlflow", "prefect", "numba"} & set(run("python", "-c", code).stdout.split())


def test_similar_and_analogy(model, cli):
    assert cli("similar", "m", "經濟", "-n", 1).out == "经济\n  0.981  中国\n"
    found = json.loads(cli("analogy", model, "中國", "北京", "法國", "--json").out)
    assert found["answers"][0]["word"] == "巴黎"
    failed = cli("similar", "m", "经济学", "北京", ok=False)
    assert "Near matches: 经济" in failed.err
    assert failed.out.startswith("北京")
    assert "did you mean 'm'" in cli("similar", "mm", "北京", ok=False).err
    assert "from its characters" in cli("similar", FORMAT_1, "河河").out


def spread_out(rng, size):
    return rng.normal(size=(20_000, size))


def in_tight_clusters(rng, size):
    """The index cannot tell a cluster's 500 rows apart, so the search has to widen."""
    return rng.normal(size=(40, size)).repeat(500, axis=0) + 0.05 * spread_out(rng, size)


def mostly_equal(rng, size):
    """Most of the index's lists are then empty, or hold fewer rows than a search asks for."""
    rows = spread_out(rng, size)
    rows[np.arange(len(rows)) % 100 != 1] = rows[0]
    return rows


def lopsided(rng, size):
    rows = (spread_out(rng, size) / np.arange(1, size + 1) + 0.3) * rng.uniform(0.1, 10, (20_000, 1))
    rows[::100] = 0
    return rows


@pytest.mark.parametrize("size", [25, 64])
@pytest.mark.parametrize("rows", [spread_out, in_tight_clusters, mostly_equal, lopsided])
def test_the_index_finds_the_exact_neighbours(monkeypatch, rows, size):
    monkeypatch.setattr(neighbours, "INDEXED_FROM", 1000)
    vectors = np.float32(rows(np.random.default_rng(size), size))
    asked = np.arange(1, len(vectors), 100)
    queries, exclude, fast = vectors[asked], asked[:, None].tolist(), FastSearch(vectors)
    found, exact = (search.nearest(queries, 10, exclude) for search in (fast, Search(vectors)))
    assert fast._index[0].ntotal == len(vectors)
    shared = [dict(ours).keys() & dict(theirs).keys() for ours, theirs in zip(found, exact, strict=True)]
    assert np.mean(list(map(len, shared))) >= 9.9
    for query, pairs in zip(neighbours.unit(queries), found, strict=True):
        cosines = neighbours.unit(vectors[list(dict(pairs))]) @ query
        np.testing.assert_allclose(list(dict(pairs).values()), cosines, atol=1e-5)
    assert len(fast.nearest(queries[:1], 3000, [[]])[0]) == 3000


@pytest.mark.parametrize(
    "arguments",
    [
        {"positive": "w1"},
        {"positive": ["w1", ("w2", 2)], "negative": [3]},
        {"positive": np.ones(32, "f4"), "topn": 3},
        {"positive": "w1", "restrict_vocab": 50},
    ],
)
def test_gensims_most_similar_gives_the_same_through_the_index(tmp_path, monkeypatch, arguments):
    vectors = np.random.default_rng(0).normal(size=(5000, 32))
    loaded = hanvec.load(saved(tmp_path / "m", [f"w{row}" for row in range(5000)], vectors).folder)
    expected = KeyedVectors.most_similar(loaded, **arguments)
    monkeypatch.setattr(neighbours, "INDEXED_FROM", 1000)
    found = loaded.most_similar(**arguments)
    assert list(dict(found)) == list(dict(expected))
    assert dict(found) == pytest.approx(dict(expected), abs=1e-5)
    assert ("_search" in vars(loaded._source)) == ("restrict_vocab" not in arguments)


def test_evaluate_takes_a_name_or_vectors(model):
    Path("pairs.txt").write_text("中国 经济 5\n中国 北京 4\n中国 法国 2\n北京 =1,2 1\n")
    for vectors in ("m", hanvec.load("m")):
        found = hanvec.evaluate(vectors, [{"source": "pairs.txt", "kind": "similarity"}])
        assert [scores["spearman"] for scores in found["similarity"].values()] == pytest.approx([1])


def test_a_query_from_the_wrong_folder(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    assert "not inside a hanvec workspace" in cli("similar", "skipgram", "经济", ok=False).err


def test_sentence_vectors(model, cli):
    assert cli("embed", "m", "中國的北京。").out == "1.0 0.5 0.0\n"
    Path("texts.txt").write_text("法国\nnothing\n")
    assert "1 of 2 texts" in cli("embed", "m", "--file", "texts.txt", "--out", "t.npy").err
    assert np.load("t.npy").tolist() == [[0, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    ("arguments", "read"),
    [
        (["v.txt.gz"], KeyedVectors.load_word2vec_format),
        (["v.bin"], lambda path: KeyedVectors.load_word2vec_format(path, binary=True)),
        (
            ["v.txt", "--format", "glove"],
            lambda path: KeyedVectors.load_word2vec_format(path, no_header=True),
        ),
        (["v.kv"], KeyedVectors.load),
    ],
)
def test_gensim_reads_the_exports(model, cli, arguments, read):
    cli("export", "m", *arguments, "--limit", 4)
    theirs = read(arguments[0])
    assert theirs.index_to_key == WORDS[:4]
    assert theirs.vectors.tolist() == VECTORS[:4].tolist()


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("spacy"), reason="needs spaCy")
def test_spacy_reads_the_export(model, cli):
    import spacy

    cli("export", "m", "v.txt")
    run("python", "-m", "spacy", "init", "vectors", "zh", "v.txt", "out", cwd=Path.cwd())
    assert spacy.load("out").vocab["北京"].vector.tolist() == [1, 1, 0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("v.txt", "[PAD]\n經濟\n北京\n"),
        ("v.json", '{"北京": 2, "經濟": 1}'),
        ("v.csv", "ID;Word\n2;北京\n1;經濟\n"),
    ],
)
def test_a_matrix_in_the_users_order(model, cli, name, text):
    Path(name).write_text(text, "utf-8-sig")
    assert "1 of 3 words have no vector" in cli("export", "m", "e.npy", "--vocab", name).err
    assert np.load("e.npy").tolist() == [[0, 0, 0], *VECTORS[[4, 1]].tolist()]


def test_tables_keep_words_as_text(model, cli):
    cli("export", "m", "n.csv", "-n", 1)
    rows = list(csv.reader(Path("n.csv").read_text("utf-8-sig").splitlines()))
    assert rows[1] == ["中国", "1", "经济", "0.9806"]
    assert rows[-1][0] == "'=1,2"


def test_projector_files_and_characters(model, cli):
    cli("export", FORMAT_1, "p", "--format", "projector", "--chars")
    assert Path("p/metadata.tsv").read_text() == "河\n经\n"
    assert np.loadtxt("p/vectors.tsv").tolist() == [[0, 2], [2, 0]]
    assert "no character vectors" in cli("export", "m", "c.txt", "--chars", ok=False).err
    assert "inside a model's folder" in cli("export", "m", model / "vocab.tsv", ok=False).err
