"""The manual's tables and links agree with the code."""

import json
import re

import pytest
from support import ROOT

from hanvec import operations, stages
from hanvec.scoring.settings import BenchmarkSettings
from hanvec.settings import Settings
from hanvec.sources.settings import ExtraSettings, SourceSettings
from hanvec.train.settings import ModelSettings
from hanvec.train.tuning.settings import TuneSettings
from hanvec.workspace.schema import Params

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]
CONFIGURATION = (ROOT / "docs/configuration.md").read_text()


def rows(kind, prefix="", beyond=Settings):
    for name, field in kind.model_fields.items():
        if isinstance(field.default, Settings):
            yield from rows(type(field.default), f"{name}.")
        elif name not in beyond.model_fields and prefix + name != "models":
            default = [one.source for one in field.default] if name == "benchmarks" else field.default
            shown = "required" if field.is_required() else "`" + json.dumps(default).strip('"') + "`"
            yield f"| `{prefix}{name}` | {shown} | {field.description} |"


def expected_rows():
    return [
        *rows(Params),
        *rows(ExtraSettings, "corpus.extra.NAME.", beyond=SourceSettings),
        *rows(BenchmarkSettings, "benchmarks[]."),
        *rows(ModelSettings, "models.NAME."),
        *rows(TuneSettings, "models.NAME.tune."),
    ]


def test_configuration_lists_every_key_and_no_other():
    assert sorted(re.findall(r"^\| `[a-z].*", CONFIGURATION, re.MULTILINE)) == sorted(expected_rows())


@pytest.mark.parametrize("module", [stages, operations])
def test_the_api_page_lists_what_a_workspace_may_call(module):
    short = module.__name__.removeprefix("hanvec.")
    listed = re.findall(rf"^\| `{short}\.(\w+)` \| (.*) \|", (ROOT / "docs/api.md").read_text(), re.MULTILINE)
    assert listed == [(name, getattr(module, name).__doc__.splitlines()[0]) for name in module.__all__]


def test_configuration_lists_every_variable():
    code = "".join(
        file.read_text()
        for package in ("hanvec", "evaluation", "tasks", "flows")
        for file in (ROOT / package).rglob("*.py")
    )
    assert set(re.findall(r"\| `(HANVEC_\w+)`", CONFIGURATION)) == set(re.findall(r"HANVEC_\w+", code))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
