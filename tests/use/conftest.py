import pytest
from serving import HOSTILE, serving
from support import prose, saved, trained

from hanvec.corpus.encode import Source, encode
from hanvec.io.shards import map_shards
from hanvec.sources.extract import extract
from hanvec.sources.settings import SourceSettings
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer


@pytest.fixture(scope="session")
def space(tmp_path_factory):
    """A workspace with two public sources and a private one, a trained model and a made-up classic one."""
    path, tokenizer = tmp_path_factory.mktemp("served"), Tokenizer(TextSettings())
    (path / "tasks").mkdir()
    (path / "dvc.yaml").touch()
    sources = {
        "main": f"石油{HOSTILE[:4]} 和经济\n今年经济发展很快\n" + prose(600) + "煤炭多\n煤炭少\n煤炭好",
        "laws": "".join(f"第{number}条，煤炭要干。\n" for number in range(97)),
        "notes": "石油是秘密",
    }
    for name, text in sources.items():
        (path / f"{name}.txt").write_text(text)
        data = path / "data" if name == "main" else path / "scratch"
        settings = SourceSettings(source="a", public=name != "notes")
        extract([path / f"{name}.txt"], data / "extracted", settings, name)
        folders = data / "extracted", data / "converted", data / "segmented", path / "data/tokens" / name
        for place, stage in enumerate(("convert", "segment", "filter")):
            map_shards(stage, tokenizer.step(stage), *folders[place : place + 2])
    encode({name: Source(path / "data/tokens" / name) for name in sources}, path / "data/encoded", tokenizer)
    trained(path / "data/encoded", path / "models/best", sample=0, characters=0.5)
    classic = Tokenizer(TextSettings(filter={"keep": "han"}))
    saved(path / "models/odd", ["经济", HOSTILE, "乾"], [[1, 0], [1, 1], [0, 1]], classic)
    return path


@pytest.fixture(scope="session")
def client(space):
    with serving(cwd=space) as served:
        yield served
