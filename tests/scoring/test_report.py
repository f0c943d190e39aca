import re
import shutil
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TOPICS, encoded, many_topics, topical, trained

from hanvec.io.files import read_json, write_json
from hanvec.io.funnel import MAIN, Tally, read_funnel, write_funnel
from hanvec.model.folder import read_model
from hanvec.model.query import Vectors
from hanvec.report import curves, words
from hanvec.report.card import addressed
from hanvec.report.drift import write_drift
from hanvec.report.write import write_report
from hanvec.scoring.benchmarks.gather import gather
from hanvec.scoring.benchmarks.sets import write_benchmarks
from hanvec.scoring.results.summary import mean_score
from hanvec.scoring.score import write_scores
from hanvec.scoring.settings import ReportSettings
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer

HOSTILE = "</script><script>window.hacked=1</script><img/src=x>"
MODELS = ("good", "baseline", "cbow")
GUARDS = {"forget": {"mentions": 30, "characters": 90}}
# Each passage has a character of its own that no model knows, and so has its question.
RARE = "".join(f"经济{chr(0x9100 + n)},私密{chr(0x9100 + n)}经济市场银行\n" for n in range(30))
# Words whose conversion from Traditional script goes by context.
IN_CONTEXT = {"隨著": "随着", "接著": "接着", "反覆": "反复"}
TAIL = many_topics(8, 20)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Three reports: `out` and `alone` of public text and sets, and `private` of the same kept private."""
    root = tmp_path_factory.mktemp("report")
    settings = TextSettings.model_validate({"segment": {"dictionary": "/home/someone/secret-terms.txt"}})
    tokenizer = Tokenizer(settings, (HOSTILE, "<b>未见</b>"))
    rare = [*topical(100, topics=TAIL), *[["经济", HOSTILE, *IN_CONTEXT.values()]] * 9, ["罕见"] * 2]
    corpus = encoded(root, [*topical(1000), *rare], tokenizer)
    (root / "<i>own.txt").write_text(f": <u>机密\n经济\t市场\t{HOSTILE}\t银行\n")
    (root / "rare.csv").write_text("question,passage\n" + RARE)
    models = {name: root / name for name in MODELS}
    trained(corpus, models["good"], sample=0, min_count=3, pooling="mean")
    trained(corpus, models["baseline"], epochs=1, learning_rate=1e-6, pooling="mean")
    trained(corpus, models["cbow"], algorithm="cbow", pooling="mean")
    tallies = read_funnel(corpus)[MAIN]

    def write(out, names, public, **keys):
        extract = Tally(
            "extract", label="<u>dump.xml", templates=Counter({"<i>模板": 700}), origin={"public": True}
        )
        extract.skip("redirects", "<i>重定向", pages=3)
        write_funnel(corpus, {MAIN: [extract, *tallies]})
        for file, key in ((corpus / "corpus.json", None), (models["good"] / "model.json", "corpus")):
            info = read_json(file)
            source = info.get(key, info)["sources"][MAIN]
            source |= {"public": public, "guards": {} if public else GUARDS}
            write_json(file, info | {"missing_terms": ["<b>未见</b>"]})
        own = [{"source": name, "public": public} for name in ("<i>own.txt", "rare.csv")]
        write_benchmarks(gather(["builtin", "builtin-sentences", *own], None, root, root), root / "sets")
        scores = {name: root / f"{out}-scores" / name for name in names}
        for name in names:
            write_json(root / f"{out}.json", write_scores(models[name], root / "sets", scores[name]))
        write_report(
            {name: models[name] for name in names}, scores, corpus, root / out, ReportSettings(**keys)
        )

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(words, "COMMONEST", 64)
        write("out", MODELS, True, projector_words=50)
        write("alone", ["good"], True, words=["經濟", "火星"])
        write("private", ["good"], False, words=["經濟", "火星"])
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


def test_a_card_loads_no_name_that_the_next_training_takes(report):
    card = (report / "out/cards/good.md").read_text()
    assert re.findall(r'load\("(.*?)"\)', card) == ["champion"]
    assert "similar good" not in (report / "out/index.html").read_text()
    fixed = addressed(addressed(card, "models:/hanvec/2"), "models:/hanvec/3")
    assert re.findall(r'load\("(.*?)"\)', fixed) == ["models:/hanvec/3"]
    assert fixed.partition("## Scores")[2] == card.partition("## Scores")[2]


def test_nothing_private_is_quoted_or_named_and_the_keys_are_given(report):
    def written(name):
        files = [
            report / name / "index.html",
            report / name / "cards/good.md",
            report / f"{name}-scores/good/scores.json",
        ]
        return [file.read_text() for file in files]

    plain, private = "".join(written("alone")), "".join(written("private"))
    for quoted in ("私密", "机密", "罕见", "重定向", "模板", "dump.xml", ">rare<", "i&gt;own", '"火星"'):
        assert quoted in plain
        assert quoted not in private
    for path in ("secret-terms", "/home/someone", str(report)):
        assert path not in plain + private
    page, card, _ = written("private")
    assert all("forget removed 30 mentions" in text and "own-retrieval" in text for text in (page, card))
    assert "<code>corpus.public: true</code>" in page
    assert "<code>public: true</code> in its entry of <code>benchmarks</code>" in page
    # DVC's metrics lie beside params.yaml, and keep the names that the user's scripts read.
    assert list(read_json(report / "private.json")["retrieval"]) == ["rare"]


def test_the_report_opens_with_the_model_to_use(report):
    def advice(name):
        header = (report / name / "index.html").read_text().partition("</h1>")[2].partition("</p>")[0]
        return " ".join(re.sub("<.*?>", "", header).split())

    means = {name: mean_score(report / "out-scores" / name) for name in MODELS}
    first, second, _ = sorted(means, key=means.get, reverse=True)
    assert advice("out").startswith(f"Use {first}: it has the highest mean score, {means[first]:.3f}, ")
    assert f"the next, {second}," in advice("out")
    assert (
        advice("alone") == f"Use good: it is the only model here, and its mean score is {means['good']:.3f}."
    )


@given(st.lists(st.floats(0, 1e4).map(lambda loss: round(loss, 4)), min_size=1, max_size=40))
def test_a_loss_curve_lies_within_its_ticks(losses):
    curve = curves.curve(losses)
    assert 2 <= len({label for _, label in curve["y_ticks"]}) == len(curve["y_ticks"]) <= 8
    assert 2 <= len(curve["x_ticks"]) <= 7
    assert len(curve["points"]) == len(losses)
    assert all(
        curves.LEFT < x <= curves.RIGHT and curves.TOP <= y <= curves.BOTTOM for x, y in curve["points"]
    )


@pytest.mark.slow
def test_the_page_is_one_file_and_keeps_text_as_text(page, report):
    assert len(page.requests) == 1
    assert "<i>own" in page.inner_text("#leaderboard")
    assert page.inner_text("#missing") == "<b>未见</b>"
    page.fill("#word", HOSTILE)
    assert page.inner_text("#picked b").startswith(HOSTILE)
    assert page.evaluate("window.hacked") is None
    assert not page.locator("img, i, u").count()

    page.goto((report / "alone/index.html").as_uri())
    assert "Not in this model: 火星" in page.inner_text("#about")
    assert page.input_value("#word") == "经济"


@pytest.mark.slow
def test_the_page_explains_itself(page, report):
    board, funnel = page.inner_text("#leaderboard"), page.text_content("#funnel")
    assert page.locator("#leaderboard .verdict").count()
    assert "±" not in page.text_content("#leaderboard") + page.text_content("#sets")
    assert "Counting wins on rare: BM25 beats every model's vectors." in board
    assert {"Mean", "Spearman", "nDCG@10", "Covered"} <= set(page.locator("#terms dt").all_inner_texts())
    assert "CBOW" in page.inner_text("#model-cbow")
    assert "the dot is the mean and the line is its interval" in board
    assert "by search" in board
    assert "filter.keep: chinese" in funnel
    assert all(part in funnel for part in ("Source: <u>dump.xml", "For example: <i>重定向", "700 characters"))
    counts = [int(line.split("\t")[1]) for line in (report / "encoded/vocab.tsv").read_text().splitlines()]
    lost = [count for count in counts if count < 3]
    cut = page.locator("#cuts tr", has_text="below min_count: 3")
    assert cut.inner_text().split()[-2:] == [str(len(lost)), str(sum(lost))]
    assert {"loss", "epoch"} < set(page.locator("#loss figure").first.locator("text").all_text_contents())


@pytest.mark.slow
def test_any_common_word_can_be_looked_up_in_either_script(page, report):
    page.fill("#word", " 計算機 ")
    shown = shown_neighbours(page, "#near")
    for name in MODELS:
        near, cosines = zip(*map(str.split, shown[name]), strict=True)
        expected = Vectors(report / name).similar("计算机")
        np.testing.assert_allclose(np.array(cosines, float), [cosine for _, cosine in expected], atol=0.006)
        assert near[0] == expected[0][0]
    page.locator("#near .hv-column", has_text="good").locator("button").first.click()
    assert page.input_value("#word") in set(TOPICS[5]) - {"计算机"}
    for typed, word in IN_CONTEXT.items():
        page.fill("#word", typed)
        assert page.inner_text("#picked b").startswith(f"{word} in ")


@pytest.mark.slow
def test_a_word_that_the_page_lacks_is_told_from_one_that_the_models_lack(page, report):
    known = read_model(report / "cbow").words
    assert all(page.evaluate("words => words.map(isKnown)", known))
    assert sum(page.evaluate("words => words.map(isKnown)", [f"{word}乙" for word in known])) <= 1
    page.fill("#word", "火星")
    assert page.inner_text("#found") == "No model has this word in its vocabulary."
    assert not shown_neighbours(page, "#near")
    page.fill("#word", next(word for word in known if not page.evaluate("word => numbers.has(word)", word)))
    assert "is in a model's vocabulary" in page.inner_text("#found")


@pytest.mark.slow
def test_every_neighbour_can_be_followed_by_keyboard(page, report):
    assert page.locator("#near button").count() == page.locator("#near li").count() == 30
    page.locator("#near button").nth(10).focus()
    word = page.evaluate("document.activeElement.textContent")
    page.keyboard.press("Enter")
    assert page.input_value("#word") == word
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement === document.querySelectorAll('#near button')[10]")

    # A word with no list of its own shows the words that list it, with their true cosines.
    rare = page.evaluate("data.words[data.listed]")
    page.fill("#word", rare)
    pairs = [(name, *row.split()) for name, rows in shown_neighbours(page, "#near").items() for row in rows]
    assert pairs
    for name, other, cosine in pairs:
        assert dict(Vectors(report / name).similar(other))[rare] == pytest.approx(float(cosine), abs=0.006)


@pytest.mark.slow
def test_a_mistake_gives_the_scale_and_says_which_way_the_cosine_is_wrong(page, report):
    for number, scale in ((2, 10), (3, 5)):
        page.goto((report / "out/index.html").as_uri() + f"#set-{number}")
        page.reload()
        notes = page.locator(f"#set-{number} .mistakes small").all_inner_texts()
        found = [
            re.match(rf"Rated ([\d.]+) of {scale}, and the model's cosine is too (low|high) ", n)
            for n in notes
        ]
        assert found
        assert all(found)
        assert all(match[2] == "low" for match in found if float(match[1]) == scale)
        assert all(match[2] == "high" for match in found if float(match[1]) == 0)
        assert page.locator(f"#set-{number} table").is_visible()


@pytest.mark.slow
def test_the_card_opens_in_the_page(page):
    page.click("#model-cbow >> text=Model card")
    assert 'most_similar("经济")' in page.inner_text("#model-cbow pre")
    assert "<i>own" in page.locator("#model-cbow table").first.inner_text()
    assert "##" not in page.inner_text("#model-cbow")


@pytest.mark.slow
def test_the_page_shows_what_its_controls_say_after_back(page, report):
    page.select_option("#model", "cbow")
    page.fill("#word", "北京")
    page.goto((report / "alone/index.html").as_uri())
    page.go_back()
    page.wait_for_selector("#picked >> text=北京 in cbow")
    assert (page.input_value("#model"), page.input_value("#word")) == ("cbow", "北京")


@pytest.mark.parametrize("width", [390, 1280, 1920])
@pytest.mark.slow
def test_nothing_is_cut_off_or_overprinted(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.reload()
    page.evaluate("for (const details of document.querySelectorAll('details')) details.open = true")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert "Right answer:" in page.inner_text("#set-1 .mistakes")
    assert all(left >= 0 and right <= width for left, _, right, _ in boxes(page, ".mistakes li, .hv-column"))
    headings, lists = boxes(page, "#near .hv-heading"), boxes(page, "#near ol")
    assert [(box[0], box[3]) for box in headings] == [(box[0], box[1]) for box in lists]
    labels, dots = boxes(page, ".hv-label"), boxes(page, ".hv-point")
    assert len(labels) > 10
    for one, other in combinations(labels, 2):
        across = min(one[2], other[2]) - max(one[0], other[0])
        assert across < 1 or min(one[3], other[3]) - max(one[1], other[1]) < 1
    for left, top, right, bottom in boxes(page, ".hv-point:not(.hv-chosen) .hv-label"):
        assert not any(left - 2 < x < right + 2 and top - 2 < y < bottom + 2 for x, y, _, _ in dots)
    assert all(right <= width for _, _, right, _ in boxes(page, ".funnel td"))
    assert page.eval_on_selector("#cuts [lang=zh]", "e => getComputedStyle(e).wordBreak") == "keep-all"
    if width > 390:
        assert page.eval_on_selector_all(".scroll", "all => all.every(e => e.scrollWidth <= e.clientWidth)")


@pytest.mark.slow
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
    page.keyboard.down("Control")
    mouse.wheel(0, -200)
    page.keyboard.up("Control")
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


@pytest.mark.slow
def test_the_page_scrolls_over_the_3d_view_and_a_new_view_is_not_zoomed(page):
    def spread():
        return np.array(boxes(page, ".hv-point"))[:, :2].std(axis=0)

    page.locator(".hv-stage").hover()
    start, scrolled = spread(), page.evaluate("scrollY")
    page.mouse.wheel(0, 100)
    page.wait_for_function(f"() => scrollY === {scrolled + 100}")
    x, y = np.array(boxes(page, ".hv-stage")[0][:2]) + 300
    touch = page.context.new_cdp_session(page)
    for kind, down in (("touchStart", 0), *(("touchMove", down) for down in range(20, 140, 20))):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y + down}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function(f"() => scrollY < {scrolled + 50}")
    assert spread() == pytest.approx(start, rel=0.1)

    page.click("#view >> text=Reset")
    page.locator(".hv-stage").press("+")
    assert spread() == pytest.approx(1.25 * start, rel=0.01)
    first = page.input_value("#model")
    page.select_option("#model", index=1)
    page.select_option("#model", first)
    assert spread() == pytest.approx(start, rel=0.01)


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.slow
def test_a_tap_in_the_view_shows_the_neighbours_and_moves_nothing(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.fill("#word", "火星")
    page.evaluate("scrollBy(0, byId('view').getBoundingClientRect().bottom - 850)")
    before = boxes(page, ".hv-stage")
    left, top, right, bottom = min(boxes(page, ".hv-label"), key=lambda box: box[1])
    page.touchscreen.tap((left + right) / 2, (top + bottom) / 2)
    page.wait_for_selector("#picked li")
    assert np.array(boxes(page, ".hv-stage")) == pytest.approx(np.array(before), abs=1)
    assert all(top >= 0 and bottom <= 801 for _, top, _, bottom in boxes(page, "#picked li"))


@pytest.mark.slow
def test_a_long_label_is_shortened_but_its_whole_text_is_picked(page):
    page.evaluate("""() => hanvecViews.cloud(byId("view"), {onPick: (word) => { window.chosen = word; }})(
        {points: [{word: "很长很长的一句话", label: "很长…", at: [0, 0, 0]}]})""")
    page.click("#view >> text=很长…")
    assert page.evaluate("window.chosen") == "很长很长的一句话"


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.slow
def test_the_drift_page_fits_and_its_lists_download(page, report, tmp_path, width):
    new, old = (read_model(report / name) for name in ("cbow", "good"))
    write_drift(new, old, tmp_path, versions=("2", "1"), dates=("2026-11-01", "2026-10-01"), entry="best")
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((tmp_path / "index.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("a[download]").count() == 2
    for link in page.locator("a[download]").all():
        with page.expect_download() as download:
            link.tap() if width == 390 else link.press("Enter")
        assert (
            download.value.path().read_bytes() == (tmp_path / download.value.suggested_filename).read_bytes()
        )


@pytest.mark.slow
def test_the_views_speak_chinese(page):
    page.evaluate("""() => {
        hanvecViews.columns(byId("near"), [{title: "a"}, {title: "b", neighbours: []}], {lang: "zh"});
        showCloud({points: [], lang: "zh"});
    }""")
    assert page.inner_text("#near").split() == ["a", "这个模型里没有这个词。", "b", "余弦"]
    assert "复位" in page.inner_text("#view")


@pytest.mark.slow
def test_the_menu_works_in_a_sandboxed_frame_such_as_mlflows(page, report):
    page.evaluate(
        """html => document.body.replaceChildren(Object.assign(document.createElement("iframe"), {
            sandbox: "allow-scripts", width: 900, height: 400,
            src: URL.createObjectURL(new Blob([html], {type: "text/html"}))}))""",
        (report / "out/index.html").read_text(),
    )
    frame = page.frame_locator("iframe")
    frame.locator("#near li").first.wait_for()
    for link in frame.locator("nav a").all():
        link.click()
        top = frame.locator(link.get_attribute("href")).evaluate("e => e.getBoundingClientRect().top")
        assert abs(top) < 2
    frame.locator("#model-cbow summary").click()
    assert frame.locator("#model-cbow pre").is_visible()
