from importlib.util import find_spec

import pytest
from support import TOPICS, encoded, run, topic_purity, topical, trained

from hanvec import HanvecError
from hanvec.io.files import sha256

installed = find_spec("torch") and find_spec("transformers")


@pytest.mark.skipif(installed, reason="the bert extra is installed")
@pytest.mark.parametrize("settings", [{"algorithm": "bert"}, {"encoder_weight": 1}], ids=["bert", "fused"])
def test_without_the_extra_the_message_says_what_to_install(tmp_path, settings):
    with pytest.raises(HanvecError, match="pip install torch transformers"):
        trained(tmp_path, tmp_path / "m", **settings)


@pytest.mark.slow
@pytest.mark.skipif(not installed, reason="needs the bert extra, and downloads an encoder")
def test_a_real_encoder(tmp_path, monkeypatch):
    corpus = encoded(tmp_path, topical(200))
    for threads in "12":
        monkeypatch.setenv("HANVEC_WORKERS", threads)
        model = trained(corpus, tmp_path / threads, algorithm="bert")
    assert sha256(tmp_path / "1") == sha256(tmp_path / "2")
    assert topic_purity(model, TOPICS) > 0.7
    with pytest.raises(HanvecError, match="has only"):
        trained(corpus, tmp_path / "m", algorithm="bert", size=4000)


@pytest.mark.slow
@pytest.mark.skipif(not installed, reason="needs the bert extra, and downloads an encoder")
def test_a_fused_model_repeats_on_any_threads_and_from_its_cache(tmp_path, monkeypatch):
    settings = {"characters": 0.5, "encoder_weight": 1, "pooling": "weighted"}
    corpus = encoded(tmp_path, topical(200))
    # Another corpus fills this model's cache with half of the words, which then had other company.
    trained(encoded(tmp_path / "earlier", topical(200, topics=TOPICS[::2])), tmp_path / "3", **settings)
    for threads in "123":
        monkeypatch.setenv("HANVEC_WORKERS", threads)
        model = trained(corpus, tmp_path / threads, **settings)
    assert sha256(tmp_path / "1") == sha256(tmp_path / "2") == sha256(tmp_path / "3")
    assert topic_purity(model, TOPICS) > 0.9
    code = "import sys, hanvec; hanvec.load(sys.argv[1]).embed(['经济']); assert 'torch' not in sys.modules"
    run("python", "-c", code, tmp_path / "1")
