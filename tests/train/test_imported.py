import pytest
from support import encoded, topical

from hanvec import HanvecError, Vectors
from hanvec.settings import parse
from hanvec.train.run import train
from hanvec.train.settings import ModelSettings


@pytest.mark.parametrize("pooling", ["mean", "weighted"])
def test_a_vectors_file_becomes_a_model(tmp_path, capsys, pooling):
    (tmp_path / "theirs.txt").write_text("5 2\n經濟 1 0\n市場 0 1\n经济 2 0\nGDP 1 1\n银行 3 3\n", "gb18030")
    settings = ModelSettings(vectors="theirs.txt", limit=4, encoding="gb18030", pooling=pooling)
    start, _ = settings.paths(tmp_path)
    train(settings, encoded(tmp_path, topical(9)), tmp_path / "m", tmp_path / "w", start)
    assert "1 of 4 words were left out" in capsys.readouterr().err
    vectors = Vectors(tmp_path / "m")
    assert vectors.model.words == ["市场", "经济", "gdp"]
    assert vectors.vector("經濟").tolist() == [2, 0]
    assert vectors.embedded(["經濟和市場"]).known.tolist() == [2]
    assert vectors.model.info["parameters"]["algorithm"] == "imported"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"vectors": "v.txt", "size": 100}, "'size' does not apply to algorithm: imported"),
        ({"vectors": "v.txt", "algorithm": "cbow"}, "'vectors' does not apply to algorithm: cbow"),
        ({"algorithm": "imported"}, "needs 'vectors'"),
    ],
)
def test_settings_that_do_not_fit(entry, message):
    with pytest.raises(HanvecError, match=message):
        parse(ModelSettings, entry, "models.m")
