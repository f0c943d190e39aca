from importlib.util import find_spec

import pytest
from support import TOPICS, encoded, topic_purity, topical, trained

from hanvec import HanvecError
from hanvec.io.files import sha256

installed = find_spec("torch") and find_spec("transformers")


@pytest.mark.skipif(installed, reason="the bert extra is installed")
def test_without_the_extra_the_message_says_what_to_install(tmp_path):
    with pytest.raises(HanvecError, match="pip install torch transformers"):
        trained(tmp_path, tmp_path / "m", algorithm="bert")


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
