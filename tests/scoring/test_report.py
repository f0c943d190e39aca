import shutil
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TOPICS, encoded, topical, trained

from hanvec.io.files import read_json, write_json
from hanvec.io.funnel import MAIN, Tally, read_funnel, write_funnel
from hanvec.model.query import Vectors
from hanvec.report import curves
from hanvec.report.write import write_report
from hanvec.scoring.benchmarks.gather import gather
from hanvec.scoring.benchmarks.sets import write_benchmarks
from hanvec.scoring.score import write_scores
from hanvec.scoring.settings import ReportSettings
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer

HOSTILE = "</script><script>window.hacked=1</script><img/src=x>"
MODELS = ("good", "baseline", "cbow")
GUARDS = {"forget": {"mentions": 30, "characters": 90}}
# Each passage has a character of its own that no model knows, and so has its question.
RARE = "".join(f"经济{chr(0x9100 + n)},私密{chr(0x9100 + n)}经济市场银行\n" for n in range(30))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    root = tmp_path_factory.mktemp("report")
    tokenizer = Tokenizer(TextSettings(), (HOSTILE, "<b>未见</b>"))
    corpus = encoded(root, [*topical(1000), *[["经济", HOSTILE]] * 9, ["罕见"] * 2], tokenizer)
    extract = Tally("extract", label="<u>dump.xml", templates=Counter({"<i>模板": 700}))
    extract.skip("redirects", "<i>重定向", pages=3)
    write_funnel(corpus, {MAIN: [extract, *read_funnel(corpus)[MAIN]]})
    (root / "<i>own.txt").write_text(f": <u>\n经济\t市场\t{HOSTILE}\t银行\n")
    (root / "rare.csv").write_text("question,passage\n" + RARE)
    write_benchmarks(
        gather(["builtin", "builtin-sentences", "<i>own.txt", "rare.csv"], None, root, root, True),
        root / "sets",
    )
    models = {name: root / name for name in MODELS}
    trained(corpus, models["good"], sample=0, min_count=3)
    trained(corpus, models["baseline"], epochs=1, learning_rate=1e-6)
    trained(corpus, models["cbow"], algorithm="cbow")
    scores = {name: root / "scores" / name for name in models}
    for name, folder in models.items():
        write_scores(folder, root / "sets", scores[name])
    write_report(models, scores, corpus, root / "out", ReportSettings(projector_words=50))
    alone = {"good": models["good"]}
    write_report(alone, scores, corpus, root / "alone", ReportSettings(words=["經濟", "火星"]))

    for file, keys in ((corpus / "corpus.json", []), (models["good"] / "model.json", ["corpus"])):
        info = read_json(file)
        (info[keys[0]] if keys else info)["sources"][MAIN]["guards"] = GUARDS
        write_json(file, info)
    write_report(alone, scores, corpus, root / "guarded", ReportSettings())
    return root


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def tab(browser):
    page = browser.new_context(offline=True, has_touch=True).new_page()
    page.faults, page.requests = [], []
    page.on("console", lambda message: page.faults.append(message.text))
    page.on("pageerror", lambda error: page.faults.append(error))
    page.on("request", lambda request: page.requests.append(request.url))
    return page


@pytest.fixture
def page(tab, report):
    tab.requests.clear()
    tab.faults.clear()
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.goto((report / "out/index.html").as_uri())
    yield tab
    assert not tab.faults


def boxes(page, selector):
    """The left, top, right and bottom of each visible element."""
    return page.eval_on_selector_all(
        selector,
        """all => all.filter(e => e.checkVisibility({visibilityProperty: true}))
            .map(e => e.getBoundingClientRect()).map(r => [r.left, r.top, r.right, r.bottom])""",
    )


def shown_neighbours(page, root):
    return {
        column.locator(".hv-heading b").inner_text(): column.locator("li").all_inner_texts()
        for column in page.locator(f"{root} .hv-column").all()
    }


def test_cards_and_projector_files(report):
    card = (report / "out/cards/good.md").read_text()
    parts = "model-labelled", "against baseline", r"\<i\>own", "| window | 5 |", "BM25 gets 1.000", "No guard"
    assert all(part in card for part in parts)
    for name in ("vectors.tsv", "metadata.tsv"):
        assert len((report / "out/projector/good" / name).read_text().splitlines()) == 50


def test_guards_are_stated_and_nothing_private_is_quoted(report):
    plain, guarded = ((report / name / "index.html").read_text() for name in ("alone", "guarded"))
    for text in (guarded, (report / "guarded/cards/good.md").read_text()):
        assert "forget removed 30 mentions" in text
    for quoted in ("私密", "罕见", "重定向", "模板"):
        assert quoted in plain
        assert quoted not in guarded


@given(st.lists(st.floats(0, 1e4).map(lambda loss: round(loss, 4)), min_size=1, max_size=40))
def test_a_loss_curve_lies_within_its_ticks(losses):
    curve = curves.Curve(losses)
    assert 2 <= len({label for _, label in curve.y_ticks}) == len(curve.y_ticks) <= 8
    assert 2 <= len(curve.x_ticks) <= 7
    assert all(curves.LEFT < x <= curves.RIGHT and curves.TOP <= y <= curves.BOTTOM for x, y in curve.points)


def test_the_page_is_one_file_and_keeps_text_as_text(page, report):
    assert len(page.requests) == 1
    assert "<i>own" in page.inner_text("#leaderboard")
    assert page.inner_text("#missing") == "<b>未见</b>"
    page.fill("#word", HOSTILE)
    assert page.inner_text("#picked b").startswith(HOSTILE)
    assert page.write_scores("window.hacked") is None
    assert not page.locator("img, i, u").count()

    page.goto((report / "alone/index.html").as_uri())
    assert "Not in this model: 火星" in page.inner_text("#about")
    assert page.input_value("#word") == "经济"


def test_the_page_explains_itself(page, report):
    board, funnel = page.inner_text("#leaderboard"), page.text_content("#funnel")
    assert page.locator("#leaderboard .verdict").count()
    assert "±" not in page.text_content("#leaderboard") + page.text_content("#sets")
    assert "Counting wins on rare: BM25 beats every model." in board
    assert {"Mean", "Spearman", "nDCG@10", "Covered"} <= set(page.locator("#terms dt").all_inner_texts())
    assert "CBOW" in page.inner_text("#model-cbow")
    assert (report / "out" / page.get_attribute("#model-cbow a", "href")).is_file()
    assert all(part in funnel for part in ("Source: <u>dump.xml", "For example: <i>重定向", "700 characters"))
    cut = page.locator("#cuts tr", has_text="below min_count: 3")
    assert cut.inner_text().split()[-3:] == ["罕见", "1", "2"]
    assert {"loss", "epoch"} < set(page.locator("#loss figure").first.locator("text").all_text_contents())


def test_any_common_word_can_be_looked_up_in_either_script(page, report):
    page.fill("#word", " 計算機 ")
    shown = shown_neighbours(page, "#near")
    for name in MODELS:
        words, cosines = zip(*map(str.split, shown[name]), strict=True)
        expected = Vectors(report / name).similar("计算机")
        np.testing.assert_allclose(np.array(cosines, float), [cosine for _, cosine in expected], atol=0.006)
        assert words[0] == expected[0][0]
    page.locator("#near .hv-column", has_text="good").locator("button").first.click()
    assert page.input_value("#word") in set(TOPICS[5]) - {"计算机"}
    page.fill("#word", "罕见")
    assert shown_neighbours(page, "#near")["good"] == []
    page.fill("#word", "火星")
    assert "not among" in page.inner_text("#found")
    assert not shown_neighbours(page, "#near")


def test_the_page_shows_what_its_controls_say_after_back(page, report):
    page.select_option("#model", "cbow")
    page.fill("#word", "北京")
    page.goto((report / "alone/index.html").as_uri())
    page.go_back()
    page.wait_for_selector("#picked >> text=北京 in cbow")
    assert (page.input_value("#model"), page.input_value("#word")) == ("cbow", "北京")


@pytest.mark.parametrize("width", [390, 1280, 1920])
def test_nothing_is_cut_off_or_overprinted(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.reload()
    page.write_scores("for (const details of document.querySelectorAll('details')) details.open = true")
    assert page.write_scores("document.documentElement.scrollWidth") <= width
    assert "Right answer:" in page.inner_text("#set-1 .mistakes")
    assert all(left >= 0 and right <= width for left, _, right, _ in boxes(page, ".mistakes li, .hv-column"))
    headings, lists = boxes(page, "#near .hv-heading"), boxes(page, "#near ol")
    assert [(box[0], box[3]) for box in headings] == [(box[0], box[1]) for box in lists]
    labels = boxes(page, ".hv-label")
    assert len(labels) > 10
    for one, other in combinations(labels, 2):
        across = min(one[2], other[2]) - max(one[0], other[0])
        assert across < 1 or min(one[3], other[3]) - max(one[1], other[1]) < 1
    if width > 390:
        assert page.eval_on_selector_all(".scroll", "all => all.every(e => e.scrollWidth <= e.clientWidth)")


def test_the_3d_view_turns_zooms_moves_and_picks(page):
    page.locator(".hv-stage").scroll_into_view_if_needed()
    (left, top, _, _), mouse = boxes(page, ".hv-stage")[0], page.mouse
    x, y = left + 300, top + 200

    def dots():
        return np.array(boxes(page, ".hv-point"))[:, :2]

    def drag():
        mouse.move(x, y)
        mouse.down()
        mouse.move(x + 40, y + 20, steps=2)
        mouse.up()

    start = dots()
    page.keyboard.down("Shift")
    drag()
    page.keyboard.up("Shift")
    np.testing.assert_allclose(dots(), start + np.array([40, 20]), atol=0.1)
    drag()
    assert np.ptp(dots() - start, axis=0).max() > 5
    page.click("#view >> text=Reset")
    mouse.move(x, y)
    mouse.wheel(0, -200)
    page.wait_for_timeout(200)
    assert dots().std(axis=0) == pytest.approx(start.std(axis=0) * np.exp(0.5), rel=0.01)

    page.click("#view >> text=Reset")
    touch = page.context.new_cdp_session(page)
    for kind, gap in (("touchStart", 30), ("touchMove", 60), ("touchEnd", 0)):
        fingers = [{"x": x + side * gap, "y": y, "id": side + 1} for side in (-1, 1) if gap]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert dots().std(axis=0) == pytest.approx(start.std(axis=0) * 2, rel=0.01)

    page.click("#view >> text=Reset")
    assert page.input_value("#word") == "经济"
    label = page.locator(".hv-point:not(.hv-chosen, .hv-unlabelled) .hv-label").last
    word = label.inner_text()
    label.click()
    assert page.inner_text("#picked b").startswith(f"{word} in ")
    assert "countries" in page.inner_text(".hv-legend")


def test_the_views_speak_chinese(page):
    page.write_scores("""() => {
        hanvecViews.columns(byId("near"), [{title: "a"}, {title: "b", neighbours: []}], {lang: "zh"});
        showCloud({points: [], lang: "zh"});
    }""")
    assert page.inner_text("#near").split() == ["a", "这个模型里没有这个词。", "b", "余弦"]
    assert "复位" in page.inner_text("#view")


def test_the_menu_works_in_a_sandboxed_frame_such_as_mlflows(page, report):
    page.write_scores(
        """html => document.body.replaceChildren(Object.assign(document.createElement("iframe"), {
            sandbox: "allow-scripts", width: 900, height: 400,
            src: URL.createObjectURL(new Blob([html], {type: "text/html"}))}))""",
        (report / "out/index.html").read_text(),
    )
    frame = page.frame_locator("iframe")
    frame.locator("#near li").first.wait_for()
    for link in frame.locator("nav a").all():
        link.click()
        top = frame.locator(link.get_attribute("href")).write_scores("e => e.getBoundingClientRect().top")
        assert abs(top) < 2
    assert not frame.locator("a.card").count()
