import gzip
import shutil
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st
from support import saved

from hanvec import HanvecError
from hanvec.exports.vectors import write_word2vec
from hanvec.model.folder import Model
from hanvec.model.read import read_vectors


def read(tmp_path, data):
    (tmp_path / "v").write_bytes(data.encode() if isinstance(data, str) else data)
    return read_vectors(tmp_path / "v")


@pytest.mark.parametrize("word", ["甲", "甲\u3000乙", "甲\xa0乙"])
@pytest.mark.parametrize(
    "form", ["1 2\n%s 0.1 0.2\n", "%s 0.1 0.2", "\ufeff1 2\r\n%s 0.1 0.2 \r\n\r\n", "%s\t0.1\t0.2\n"]
)
def test_text_as_programs_write_it(tmp_path, word, form):
    model = read(tmp_path, gzip.compress((form % word).encode()))
    assert model.words == [word]
    assert model.vectors.tolist() == np.float32([[0.1, 0.2]]).tolist()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("3 2\n甲 1 2\n乙 3 4\n", "announces 3 words, but the file has 2"),
        ("1 2\n甲 1 2\n乙 3 4\n", "announces 1 words, but the file has 2"),
        ("甲 1 2\n乙 nan 4\n", "line 2: .*NaN"),
        ("甲 1 2\n乙 3\n", "line 2: expected 2 values"),
        (b"2 2\na " + bytes(8) + b"b " + bytes(3), "incomplete"),
        (b"\x80\x04abc", "pickle"),
        ("", "no vectors"),
    ],
)
def test_bad_vectors(tmp_path, data, message):
    with pytest.raises(HanvecError, match=message):
        read(tmp_path, data)


@settings(max_examples=60)
@given(
    st.lists(st.text("甲乙𠀀a1-", min_size=1, max_size=4), min_size=1, max_size=6, unique=True),
    st.integers(0, 2**32 - 1),
    st.booleans(),
)
def test_what_we_write_reads_back_exactly_here_and_in_gensim(tmp_path_factory, words, seed, binary):
    path, rng = tmp_path_factory.getbasetemp() / "vectors", np.random.RandomState(seed)
    vectors = np.float32(rng.randn(len(words), 10) * 10.0 ** rng.randint(-8, 8))
    write_word2vec(Model(words, np.ones(len(words)), vectors), path, binary=binary)
    ours, theirs = read_vectors(path), KeyedVectors.load_word2vec_format(path, binary=binary)
    assert ours.words == theirs.index_to_key == words
    assert ours.vectors.tobytes() == theirs.vectors.tobytes() == vectors.tobytes()


def archive(tmp_path, kind, files):
    (tmp_path / "in/sub").mkdir(parents=True)
    for name, data in files.items():
        (tmp_path / "in" / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return Path(shutil.make_archive(tmp_path / "vectors", kind, tmp_path / "in"))


@pytest.mark.parametrize("kind", ["zip", "gztar"])
@pytest.mark.parametrize(
    "data",
    [
        "2 2\n医生 1 2\n护士 3 -4e0\n",
        "医生 1 2\r\n护士 3 -4".encode("utf-16"),
        gzip.compress("词向量\n医生\t1\t2\n护士\t3\t-4\n".encode()),
        b"2 2\n%s %s%s %s"
        % ("医生".encode(), np.float32([1, 2]).tobytes(), "护士".encode(), np.float32([3, -4]).tobytes()),
    ],
    ids=["text", "utf-16", "gzip", "binary"],
)
def test_vectors_among_other_files_in_an_archive(tmp_path, kind, data):
    others = {"README.txt": "ws240 0.5 0.6\n", "counts.txt": "医生 7\n护士 5\n", "sub/._v": b"\0\5", "z": ""}
    model = read_vectors(archive(tmp_path, kind, {"sub/v": data, **others}))
    assert (model.words, model.vectors.tolist()) == (["医生", "护士"], [[1, 2], [3, -4]])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.txt": "甲 1 2\n", "b.txt": "甲 1 2 3\n"}, "holds both a.txt and b.txt"),
        ({"a.txt": "甲 1 2\n乙 3\n", "counts.txt": "甲 1\n"}, "a.txt, line 2: expected 2 values"),
        ({"model.json": "{}"}, "holds no vectors file"),
    ],
)
def test_an_archive_without_exactly_one_good_vectors_file(tmp_path, files, message):
    with pytest.raises(HanvecError, match=message):
        read_vectors(archive(tmp_path, "zip", files))


def test_gensim_drops_the_rows_that_we_refuse_to_lose(tmp_path):
    with pytest.raises(HanvecError, match="announces 1 words"):
        read(tmp_path, "1 2\n甲 1 2\n乙 3 4\n")
    assert KeyedVectors.load_word2vec_format(tmp_path / "v").index_to_key == ["甲"]


@pytest.mark.parametrize("values", [b"1 2", np.float32([1, 2]).tobytes()], ids=["text", "binary"])
def test_one_cut_word_gets_a_warning(tmp_path, capsys, values):
    words = ["经济".encode(), "市场".encode()[:-1], "银行".encode(), "企业".encode()]
    model = read(tmp_path, b"4 2\n" + b"".join(b"%s %s\n" % (word, values) for word in words))
    assert model.words == ["经济", "市\ufffd", "银行", "企业"]
    assert "1 words are cut" in capsys.readouterr().err


@pytest.mark.parametrize("word", ["甲\\n乙", "甲\\t乙"])
def test_a_listed_word_that_would_break_the_exported_rows_is_refused(tmp_path, cli, word):
    saved(tmp_path / "m", ["甲", "乙"], np.eye(2))
    (tmp_path / "v.json").write_text(f'["甲", "{word}"]')
    shown = cli("export", tmp_path / "m", tmp_path / "out.txt", "--vocab", tmp_path / "v.json", ok=False)
    assert f"'{word}' holds a tab or a line break" in shown.err
    assert not (tmp_path / "out.txt").exists()
