"""Run the manual: its `sh` and `python` blocks, after merging each `yaml` block into `params.yaml`.

`console` blocks need a network or a server, or do not end. Those of the operations page, and its Python, are
covered by `tests/pipeline`.
"""

import random
import re

import pytest
from faq import faq, write_table
from ruamel.yaml import YAML
from support import ROOT, prose
from workspaces import TOY, Workspace

TERM = "氪锆阀"


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    toy = {"algorithm": "skipgram", **TOY}
    models = {"skipgram": toy, "best": toy | {"characters": 0.9}, "baseline": toy | {"engine": "gensim"}}
    made = Workspace(tmp_path_factory.mktemp("manual") / "space", models)
    (made / "corpus.txt").write_text(
        prose(1200) + "".join(f"学生去学校，医生看经济发展{n}\n" for n in range(9))
    )
    (made / "manuals").mkdir()
    choose = random.Random(1).choice
    sentences = (
        f"{choose(['检查', '更换', '打开', '安装'])}{TERM}{choose(['之前', '以后', '需要'])}"
        for _ in range(60)
    )
    (made / "manuals/pump.txt").write_text("\n".join(map(str.__add__, prose(60).splitlines(), sentences)))
    rows = faq(700)
    write_table(made / "faq.csv", rows[:500])
    write_table(made / "exam.csv", rows[500:])
    made.repro()
    made.flows("refresh")
    return made


def merge(into, changes):
    for key, value in changes.items():
        if value and isinstance(value, dict) and key in into:
            merge(into[key], value)
        else:
            into[key] = value


def follow(page, space):
    blocks = re.findall(
        r"^```(sh|python|yaml)\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE
    )
    assert blocks
    for language, text in blocks:
        if language == "yaml":
            params = YAML(typ="safe").load(space / "params.yaml")
            merge(params, YAML(typ="safe").load(text))
            YAML().dump(params, space / "params.yaml")
        else:
            space.run(*(("bash", "-ec") if language == "sh" else ("python", "-c")), text)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/text.md",
        "docs/vectors.md",
        "docs/api.md",
        "docs/exports.md",
        "docs/search.md",
        "docs/evaluation.md",
    ],
)
def test_commands_work(space, page):
    follow(page, space)


@pytest.mark.slow
def test_a_folder_of_documents_becomes_a_model_that_knows_its_terms(space):
    follow("docs/your-field.md", space)
    for folder in ("models/best", "models/skipgram"):
        assert f"\n{TERM}\t" in (space / folder / "vocab.tsv").read_text()
    assert (space / "aligned/tuned.tsv").exists()


def test_both_readmes_give_the_same_commands():
    english, chinese = (
        [
            re.sub(" +#.*", "", block)
            for block in re.findall(r"```.*?```", (ROOT / name).read_text(), re.DOTALL)
        ]
        for name in ("README.md", "README.zh.md")
    )
    assert english == chinese
