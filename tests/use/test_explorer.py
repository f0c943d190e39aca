"""The explorer and the OpenAPI page, in a real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import HOSTILE, serving

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")]
SENTENCE = "经济和市场的银行，学校的学生和老师都去了北京"


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """A phone's screen. No script may fail, and no request may leave loopback."""
    with browser.new_context(viewport={"width": 390, "height": 800}, has_touch=True, locale="en") as context:
        page, faults, requests = context.new_page(), [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: requests.append(request.url))
        yield page
    assert faults == []
    assert all(url.startswith(("http://127.0.0.1:", "data:")) for url in requests)


def look_up(page, text, field="#q"):
    page.fill(field, text)
    page.press(field, "Enter")


def test_words_languages_and_history(page, client):
    page.goto(f"{client.address}/?lang=zh")
    look_up(page, "經濟")
    expect(page.locator(".hv-heading b")).to_have_text(["best", "odd"])
    expect(page.locator(".hv-column").nth(1)).to_contain_text(HOSTILE)
    expect(page.locator("#passages mark").first).to_have_text("经济")
    assert "出现" in page.inner_text("#columns")
    assert not page.locator("img").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    label = page.locator(".hv-label:visible").filter(has_not_text="經濟").filter(has_not_text="经济").first
    word = label.inner_text()
    label.click(force=True)
    expect(page.locator("#heading")).to_have_text(f"“{word}”的近邻")
    expect(page.locator(".hv-column").nth(1)).to_contain_text("不认识")
    expect(page.locator("#q")).to_be_in_viewport()
    expect(page.locator(".hv-stage")).to_be_focused()
    page.click("#language")
    page.reload()
    expect(page.locator("#heading")).to_have_text(f"Nearest to {word}")
    assert page.locator("#language").bounding_box()["y"] < 25  # the header is one line in English too
    page.go_back()
    page.go_back()
    expect(page.locator("#q")).to_have_value("經濟")


def test_an_analogy_notes_unseen_words_and_offers_near_ones(page, client):
    page.goto(client.address)
    page.click("#to-analogy")
    page.fill("#a", "中国")
    page.fill("#b", "北京")
    look_up(page, "银企", "#c")
    best = page.locator(".hv-column").first
    expect(best.locator(".hv-word")).to_have_count(10)
    expect(best).to_contain_text("never saw 银企; its vector is made of its parts")
    expect(page.locator("#map")).to_be_hidden()
    look_up(page, "法国魑", "#c")
    best.locator(".suggested").first.tap()
    expect(page.locator("#c")).to_have_value("法国")
    expect(best.locator(".hv-word")).to_have_count(10)


def test_a_wrong_token_is_called_wrong_and_a_pasted_one_is_taken(page, space):
    with serving(cwd=space, HANVEC_TOKEN="s3cret") as client:
        page.goto(f"{client.address}/?q=经济")
        expect(page.locator("#token")).to_be_visible()
        expect(page.locator("#status")).to_be_hidden()
        for token in ("wrong", "口令"):
            look_up(page, token, "#token")
            expect(page.locator("#status")).to_have_text("That token is wrong.")
        look_up(page, "s3cret ", "#token")
        expect(page.locator("#heading")).to_have_text("Nearest to 经济")
        expect(page.locator("#token")).to_be_hidden()


def test_passages_of_a_phrase_and_the_true_reason_for_none(page, client):
    page.goto(f"{client.address}/?q=经济发展")
    expect(page.locator("#passages mark")).to_have_text("经济发展")
    look_up(page, "秘密")
    expect(page.locator("#passages")).to_contain_text("No passage of a public source holds this.")
    expect(page.locator("#passages")).to_contain_text("set corpus.extra.notes.public to true")
    page.route("**/v1/passages?*", lambda route: route.fulfill(status=500, body="Internal Server Error"))
    look_up(page, "经济")
    expect(page.locator("#passages")).to_have_text("The server failed to answer (HTTP 500).")


def test_the_page_scrolls_over_the_view(page, client):
    page.goto(f"{client.address}/?q=经济")
    expect(page.locator("#passages mark").first).to_be_visible()
    page.locator(".hv-stage").hover()
    styles = "[...document.querySelectorAll('.hv-point')].map((point) => point.style.cssText)"
    before = page.evaluate(styles)
    page.mouse.wheel(0, -5000)
    page.wait_for_function("() => scrollY === 0")
    assert page.evaluate(styles) == before


def test_a_long_query_is_shortened_only_where_it_is_shown(page, client):
    page.goto(client.address)
    look_up(page, SENTENCE * 80)
    expect(page.locator("#heading")).to_have_text(f"Nearest to {(SENTENCE * 2)[:30]}…")
    own = page.locator(".hv-chosen .hv-label")
    expect(own).to_have_text(f"{SENTENCE[:12]}…")
    own.click(force=True)
    expect(page.locator("#q")).to_have_value(SENTENCE * 80)


def test_unknown_words_give_their_reason_and_words_to_click(page, client):
    page.goto(f"{client.address}/?q=经济A")
    odd = page.locator(".hv-column").nth(1)
    expect(odd).to_contain_text("does not know 经济A · filter.keep: han drops Latin words")
    odd.locator(".suggested").first.click()
    expect(page.locator("#heading")).to_have_text("Nearest to 经济")
    look_up(page, "经济和CT的市场")
    expect(odd).to_contain_text("without 和, 的, 市场, CT")


def test_following_a_word_keeps_the_box_in_view_and_the_keyboard_in_the_page(page, client):
    page.goto(f"{client.address}/?q=经济")
    expect(page.locator("#passages mark").first).to_be_visible()
    page.set_viewport_size({"width": 390, "height": 300})
    last = page.locator(".hv-column").first.locator(".hv-word").last
    word = last.inner_text()
    last.press("Enter")
    expect(page.locator("#heading")).to_have_text(f"Nearest to {word}")
    expect(page.locator("#heading")).to_be_in_viewport()
    expect(page.locator("#q")).to_be_in_viewport()
    page.keyboard.press("Tab")
    expect(page.locator("#q")).to_be_focused()


def test_old_answers_go_when_the_server_stops(page, space):
    with serving(cwd=space) as client:
        page.goto(f"{client.address}/?q=经济")
        expect(page.locator("#passages mark").first).to_be_visible()
    look_up(page, "北京")
    expect(page.locator("#status")).to_have_text("The server does not answer.")
    expect(page.locator("section:visible")).to_have_count(0)


def test_the_example_on_the_openapi_page_works_as_it_stands(page, client):
    page.goto(f"{client.address}/docs")
    page.locator(".opblock-post .opblock-summary-control").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table .response .response-col_status")).to_have_text("200")


def test_documents_are_searched_when_the_server_has_them(page, space, tmp_path):
    (tmp_path / "docs.txt").write_text(f"学生和老师去了学校{HOSTILE}\n银行的投资和资金\n")
    with serving("--docs", tmp_path / "docs.txt", cwd=space) as client:
        page.goto(f"{client.address}/?q=老師")
        expect(page.locator("#hits li").first).to_contain_text(f"学生和老师去了学校{HOSTILE}")
        expect(page.locator("#hits li").first).to_contain_text("docs.txt, line 1")
        assert str(tmp_path) not in page.content()
