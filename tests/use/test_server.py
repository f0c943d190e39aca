"""`hanvec serve`: its API through the official OpenAI client, its guards, and the explorer in a browser."""

import shutil
import socket

import numpy as np
import pytest
from serving import serving
from support import TOPICS, prose, saved, trained

from hanvec import Vectors
from hanvec.corpus.encode import Source, encode
from hanvec.io.shards import map_shards
from hanvec.server.app import listen
from hanvec.sources.extract import extract
from hanvec.sources.settings import SourceSettings
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer

HOSTILE = "<img/src=x/onerror=hacked=1>"


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    """A workspace with an open source and a guarded one, a trained model and a made-up one."""
    path, tokenizer = tmp_path_factory.mktemp("served"), Tokenizer(TextSettings())
    (path / "tasks").mkdir()
    (path / "dvc.yaml").touch()
    sources = {
        "main": (f"石油{HOSTILE[:4]} 和经济\n" + prose(600), {}),
        "private": ("石油是秘密", {"redact": True}),
    }
    for name, (text, guards) in sources.items():
        (path / f"{name}.txt").write_text(text)
        data = path / "data" if name == "main" else path / "scratch"
        extract([path / f"{name}.txt"], data / "extracted", SourceSettings(source="a", **guards), name)
        folders = data / "extracted", data / "converted", data / "segmented", path / "data/tokens" / name
        for place, stage in enumerate(("convert", "segment", "filter")):
            map_shards(stage, tokenizer.step(stage), *folders[place : place + 2])
    tokenizer.save(path / "text")
    encode(
        {name: Source(path / "data/tokens" / name) for name in sources}, path / "data/encoded", path / "text"
    )
    trained(path / "data/encoded", path / "models/best", sample=0, characters=0.5, pooling="weighted")
    saved(path / "models/odd", ["经济", HOSTILE], [[1, 0], [1, 1]])
    return path


@pytest.fixture(scope="module")
def client(space):
    with serving(cwd=space) as served:
        yield served


@pytest.mark.parametrize("options", [{}, {"encoding_format": "float"}], ids=["base64", "float"])
def test_the_openai_client_gets_what_embed_gives(space, client, options):
    from openai import NotFoundError, OpenAI

    openai = OpenAI(base_url=f"{client.address}/v1", api_key="none", http_client=client)
    texts, vectors = ["經濟和市場", "学生", "qqq", ""], Vectors(space / "models/best")
    answer = openai.embeddings.create(model="best", input=texts, **options)
    assert np.array_equal([one.embedding for one in answer.data], vectors.embed(texts, normalize=True))
    assert [(one.index, one.known) for one in answer.data] == [(0, True), (1, True), (2, False), (3, False)]
    assert (answer.model, answer.version, answer.space) == ("best", vectors.space, vectors.space)
    assert answer.usage.total_tokens == 5
    assert [model.id for model in openai.models.list()] == ["best", "odd"]
    assert openai.models.retrieve("odd").words == 2
    with pytest.raises(NotFoundError, match="only best, odd"):
        openai.embeddings.create(model="text-embedding-3-small", input="经济")


def test_neighbours_analogies_tokens_and_passages(space, client):
    def get(path, **query):
        answer = client.get(f"/v1/{path}", params=query).json()
        assert (answer["model"], answer["space"]) == ("best", vectors.space)
        return answer

    def words(answer):
        return [one["word"] for one in answer["neighbours"]]

    vectors = Vectors(space / "models/best")
    found = get("neighbours", word="經濟", n=3, points=True)
    assert words(found) == [word for word, _ in vectors.similar("经济", 3)]
    assert (found["word"], np.shape(found["points"])) == ("经济", (4, 3))
    assert found["count"] == (space / "main.txt").read_text().count("经济")
    assert set(words(get("neighbours", word="父親，母親！", n=3))) < set(TOPICS[3][2:])
    assert get("neighbours", word="qq")["near"] == []
    assert words(get("analogies", a="中国", b="北京", c="法國")) == [
        w for w, _ in vectors.analogy("中国", "北京", "法国")
    ]
    cut = get("tokens", text="經濟，qq")
    assert (cut["tokens"], cut["known"]) == (["经济", "qq"], [True, False])
    (passage,) = get("passages", word="石油")["passages"]
    assert (passage["source"], passage["word"]) == ("main", "石油")


@pytest.mark.parametrize(
    ("sent", "status", "cause"),
    [
        ({"json": {}}, 400, "input: Field required"),
        ({"json": {"input": []}}, 400, "at least 1"),
        ({"json": {"input": ["a"] * 2049}}, 400, "at most 2048"),
        ({"json": {"input": "a" * 100_001}}, 400, "at most 100000 characters"),
        ({"json": {"input": [[1, 2]]}}, 400, "not token numbers"),
        ({"json": {"input": "a", "dimensions": 3}}, 400, "have 24 dimensions"),
        ({"json": {"input": "a", "encoding_format": "hex"}}, 400, "'float' or 'base64'"),
        ({"content": b'{"input": "\\ud800"}'}, 400, "input.0"),
        ({"content": b'{"input": "a", "model": "\\ud800"}'}, 404, "no model"),
        ({"content": b"{"}, 400, "must be a JSON object"),
        ({"content": b"[" * 100_000}, 400, "body"),
        ({"content": b" " * 4_000_001}, 413, "at most 4 MB"),
    ],
)
def test_a_bad_request_is_told_its_cause(client, sent, status, cause):
    answer = client.post("/v1/embeddings", headers={"content-type": "application/json"}, **sent)
    assert answer.status_code == status
    assert cause in answer.json()["error"]["message"]


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://other.example"},
        {"origin": "null"},
        {"host": "other.example"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_other_sites_pages_cannot_call_it(client, headers):
    answer = client.get("/v1/models", headers=headers)
    assert answer.status_code == 403
    assert "access-control-allow-origin" not in answer.headers


def test_other_addresses_need_a_token(space, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "needs a token" in cli("serve", "--host", "0.0.0.0", ok=False).err
    assert "Name the models" in cli("serve", "--port", 0, ok=False).err
    with serving(space / "models/odd", HANVEC_TOKEN="s3cret") as client:
        assert "in use" in cli("serve", "--port", client.base_url.port, ok=False).err
        assert client.get("/health").json() == {"status": "ok", "models": []}
        for token, status in (("", 401), ("Bearer wrong", 401), ("Bearer s3cret", 200)):
            assert client.get("/v1/models", headers={"authorization": token}).status_code == status
        answer = client.get("/v1/passages?word=a", headers={"authorization": "Bearer s3cret"}).json()
        assert (answer["model"], answer["passages"]) == ("odd", [])


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_explorer_in_a_browser(client):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, faults, requests = browser.new_page(viewport={"width": 390, "height": 800}), [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{client.address}/?lang=zh")
        page.fill("#q", "經濟")
        page.press("#q", "Enter")
        expect(page.locator(".hv-heading b")).to_have_text(["best", "odd"])
        expect(page.locator(".hv-column").nth(1)).to_contain_text(HOSTILE)
        expect(page.locator("#passages mark").first).to_have_text("经济")
        assert "出现" in page.inner_text("#columns")
        assert not page.locator("img").count()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

        label = page.locator(".hv-label:visible").filter(has_not_text="经济").first
        word = label.inner_text()
        label.click(force=True)
        expect(page.locator("#heading")).to_have_text(f"“{word}”的近邻")
        expect(page.locator(".hv-column").nth(1)).to_contain_text("不认识")
        page.click("#language")
        page.reload()
        expect(page.locator("#heading")).to_have_text(f"Nearest to {word}")
        assert page.locator("#language").bounding_box()["y"] < 25  # the header is one line in English too
        page.go_back()
        page.go_back()
        expect(page.locator("#q")).to_have_value("經濟")

        page.click("#to-analogy")
        for field, word in zip("abc", ("中国", "北京", "法国"), strict=True):
            page.fill(f"#{field}", word)
        page.press("#c", "Enter")
        expect(page.locator(".hv-column").first.locator(".hv-word")).to_have_count(10)
        expect(page.locator("#map")).to_be_hidden()

        page.goto(f"{client.address}/docs")
        expect(page.locator("body")).to_contain_text("/v1/embeddings")
    assert faults == []
    assert all(url.startswith((client.address, "data:")) for url in requests)


def test_answers_are_not_held_back_by_nagles_algorithm():
    with listen("127.0.0.1", 0, None) as listener, socket.create_connection(listener.getsockname()):
        connection, _ = listener.accept()
        with connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
