from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import encoded, write_tokens

from hanvec import HanvecError
from hanvec.corpus import drafts
from hanvec.corpus import encode as module
from hanvec.corpus.encode import Source, encode
from hanvec.corpus.encoded import EncodedCorpus
from hanvec.io.shards import pack, shard_path
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer


def decoded(corpus):
    words = np.array(corpus.entries[0])
    return [words[ids].tolist() for ids in np.split(corpus.ids, corpus.offsets[1:-1])]


@settings(max_examples=25)
@given(
    st.lists(
        st.lists(st.sampled_from(["甲", "乙丙", "𠀀", "a_b", "null", '"']), min_size=1, max_size=6),
        min_size=1,
        max_size=9,
    )
)
def test_ids_spell_the_text_again(tmp_path_factory, paragraphs):
    corpus = EncodedCorpus(encoded(tmp_path_factory.mktemp("c"), paragraphs))
    assert decoded(corpus) == paragraphs
    words, counts = corpus.entries
    assert dict(zip(words, counts, strict=True)) == Counter(word for words in paragraphs for word in words)
    assert list(counts) == sorted(counts, reverse=True)


@settings(max_examples=15)
@given(
    shards=st.lists(st.lists(st.lists(st.text("甲乙𠀀a", min_size=1, max_size=3), min_size=1)), max_size=6),
    pending=st.sampled_from([0, 0.25, 9]),
)
def test_no_byte_depends_on_how_the_text_is_divided(tmp_path_factory, shards, pending):
    folder, shards = tmp_path_factory.mktemp("c"), [[["甲"]], *shards]
    whole = encoded(folder, [paragraph for shard in shards for paragraph in shard])
    for number, shard in enumerate(shards):
        shard_path(folder / "tokens", number).write_bytes(pack([" ".join(words) for words in shard]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(drafts, "PENDING", pending)
        patch.setattr(module, "LINES", 2)
        encode({"main": Source(folder / "tokens")}, folder / "parts", Tokenizer(TextSettings()))
    for name in ("vocab.tsv", "ids.npy", "offsets.npy", "seen.npy", "corpus.json"):
        assert (folder / "parts" / name).read_bytes() == (whole / name).read_bytes()
    entries = list(zip(*EncodedCorpus(whole).entries, strict=True))
    assert entries == sorted(entries, key=lambda entry: (-entry[1], entry[0]))


def test_rare_words_are_found_if_they_are_known(tmp_path):
    corpus = EncodedCorpus(encoded(tmp_path, [[*"甲甲甲乙乙abcde"]]))
    vocabulary = corpus.vocabulary(2, {"乙", "b", "e", "z"})
    assert (vocabulary.words, vocabulary.counts.tolist()) == ([*"甲乙be"], [3, 2, 1, 1])
    assert vocabulary.rows.tolist() == [0, 1, -1, 2, -1, -1, 3]
    assert len(corpus.vocabulary(1).words) == 7


def test_sources_are_repeated_and_interleaved(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "SLICE", 300)
    sources = {
        "main": Source(write_tokens(tmp_path / "a", [["甲", "乙"]] * 900)),
        "own": Source(write_tokens(tmp_path / "b", [["丙"]] * 98 + [["丁"]] * 2, "own"), repeat=3),
    }
    for out in ("one", "two"):
        encode(sources, tmp_path / out, Tokenizer(TextSettings()))
    corpus = EncodedCorpus(tmp_path / "one")
    assert corpus.info["hash"] == EncodedCorpus(tmp_path / "two").info["hash"]
    own = np.array([len(words) == 1 for words in decoded(corpus)])
    assert own.sum() == 300
    assert all(55 < quarter.sum() < 95 for quarter in np.split(own, 4))
    vocabulary = corpus.vocabulary(5)  # 丁 is seen six times, but occurs twice
    assert dict(zip(vocabulary.words, vocabulary.seen, strict=True)) == {"甲": 900, "乙": 900, "丙": 294}


def test_terms_survive_min_count(tmp_path):
    tokenizer = Tokenizer(TextSettings(), ("青石河", "白沙湖"))
    corpus = EncodedCorpus(encoded(tmp_path, [["甲"] * 5 + ["乙", "青石河"]], tokenizer))
    assert corpus.vocabulary(5).words == ["甲", "青石河"]
    assert corpus.info["missing_terms"] == ["白沙湖"]
    with pytest.raises(HanvecError, match=r"train stage .* min_count is 6"):
        corpus.vocabulary(6)
