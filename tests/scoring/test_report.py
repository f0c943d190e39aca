import shutil

import pytest
from support import encoded, topical, trained

from evaluation.benchmarks.gather import collect
from evaluation.report.write import write_report
from evaluation.score import evaluate
from evaluation.settings import ReportSettings
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer

HOSTILE = "</script><script>window.hacked=1</script><img/src=x>"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    root = tmp_path_factory.mktemp("report")
    tokenizer = Tokenizer(TextSettings(), (HOSTILE, "<b>未见</b>"))
    corpus = encoded(root, [*topical(1000), *[["经济", HOSTILE]] * 9], tokenizer)
    (root / "<i>own.txt").write_text(f": <u>\n经济 市场 {HOSTILE} 银行\n")
    collect(["builtin", "<i>own.txt"], root / "sets", root, root)
    models = {name: root / name for name in ("good", "baseline", "cbow")}
    trained(corpus, models["good"], sample=0)
    trained(corpus, models["baseline"], epochs=1, learning_rate=1e-6)
    trained(corpus, models["cbow"], algorithm="cbow")
    scores = {name: root / "scores" / name for name in models}
    for name, folder in models.items():
        evaluate(folder, root / "sets", scores[name])
    write_report(models, scores, corpus, root / "out", ReportSettings(projector_words=50))
    write_report(
        {"good": models["good"]}, scores, corpus, root / "alone", ReportSettings(words=["經濟", "火星"])
    )
    return root


def test_cards_and_projector_files(report):
    card = (report / "out/cards/good.md").read_text()
    assert all(part in card for part in ("model-labelled", "against baseline", r"\<i\>own", "| window | 5 |"))
    for name in ("vectors.tsv", "metadata.tsv"):
        assert len((report / "out/projector/good" / name).read_text().splitlines()) == 50


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_in_a_browser(report):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, faults, requests = browser.new_context(offline=True).new_page(), [], []
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((report / "out/index.html").as_uri())
        assert len(requests) == 1
        assert "<i>own" in page.inner_text("#leaderboard")
        assert page.locator("#leaderboard .verdict").count()
        assert page.inner_text("#missing") == "<b>未见</b>"
        page.select_option("#word", HOSTILE)
        assert page.evaluate("window.hacked") is None
        assert not page.locator("img, i, u").count()

        view = page.locator("#view")
        before, box = view.screenshot(), view.bounding_box()
        page.mouse.move(box["x"] + 200, box["y"] + 200)
        page.mouse.down()
        page.mouse.move(box["x"] + 300, box["y"] + 240)
        page.mouse.up()
        assert view.screenshot() != before

        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        page.goto((report / "alone/index.html").as_uri())
        assert "Not in this model: 火星" in page.inner_text("#about")
        assert page.input_value("#word") == "经济"
        assert not faults
