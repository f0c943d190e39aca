"""`hanvec serve`: its API through the official OpenAI client, its guards and its limits."""

import json
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
from serving import serving
from support import TOPICS, saved
from workspaces import wait_for

from hanvec import Vectors
from hanvec.server.app import listen


@pytest.mark.parametrize("options", [{}, {"encoding_format": "float"}], ids=["base64", "float"])
def test_the_openai_client_gets_what_embed_gives(space, client, options):
    from openai import NotFoundError, OpenAI

    openai = OpenAI(base_url=f"{client.address}/v1", api_key="none", http_client=client)
    texts, vectors = ["經濟和市場", "学生", "qqq"], Vectors(space / "models/best")
    answer = openai.embeddings.create(model="best", input=texts, **options)
    assert np.array_equal([one.embedding for one in answer.data], vectors.embed(texts, normalize=True))
    assert [(one.index, one.known) for one in answer.data] == [(0, True), (1, True), (2, False)]
    assert (answer.model, answer.version, answer.space) == ("best", vectors.space, vectors.space)
    assert answer.usage.total_tokens == 5
    assert [model.id for model in openai.models.list()] == ["best", "odd"]
    assert openai.models.retrieve("odd").words == 3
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
    assert found["count"] == sum(file.read_text().count("经济") for file in space.glob("*.txt"))
    assert set(words(get("neighbours", word="父親，母親！", n=3))) < set(TOPICS[3][2:])
    assert get("neighbours", word="qq")["near"] == []
    assert words(get("analogies", a="中国", b="北京", c="法國")) == [
        w for w, _ in vectors.analogy("中国", "北京", "法国")
    ]
    cut = get("tokens", text="經濟，qq")
    assert (cut["tokens"], cut["known"]) == (["经济", "qq"], [True, False])


def test_passages_come_from_public_sources_alone_and_show_no_path(space, client):
    answer = client.get("/v1/passages", params={"word": "石油"})
    (passage,) = answer.json()["passages"]
    assert (passage["source"], passage["word"]) == ("main", "石油")
    assert answer.json()["private"] == ["corpus.extra.notes.public"]
    assert not [secret for secret in ("秘密", "notes.txt", str(space)) if secret in answer.text]


def test_passages_are_in_proportion_and_of_the_models_own_token(client):
    def found(word, field, model="best"):
        answer = client.get("/v1/passages", params={"word": word, "model": model}).json()
        return [passage[field] for passage in answer["passages"]]

    assert found("煤炭", "source") == ["laws"] * 5
    assert found("干", "word", "odd") == found("乾", "word") == ["干"] * 5
    assert found("乾", "word", "odd") == []


def test_a_tuned_model_is_served_with_its_tuned_rows():
    folder = Path(__file__).parent / "format-3"
    with serving(folder) as client:
        (found,) = client.post("/v1/embeddings", json={"input": "HBsAg(+)"}).json()["data"]
    assert found["embedding"] == Vectors(folder).embed(["HBsAg(+)"], normalize=True)[0].tolist()
    assert found["known"]


@pytest.mark.parametrize("model", ["best", "odd"])
def test_every_embedding_has_length_one(client, model):
    texts = ["。", "---", "😀", "", " ", "qqq", "经济"]
    data = client.post("/v1/embeddings", json={"model": model, "input": texts}).json()["data"]
    assert np.linalg.norm([one["embedding"] for one in data], axis=1) == pytest.approx(1)
    assert [one["known"] for one in data] == [False] * 6 + [True]
    if model == "best":
        assert len({tuple(one["embedding"]) for one in data}) == len(texts)


def test_no_answer_hides_that_a_part_of_the_query_was_lost(client):
    def get(path, **query):
        return client.get(f"/v1/{path}", params={"model": "odd", **query}).json()

    body = {"model": "odd", "input": ["经济CT，-5", "经济。"]}
    data = client.post("/v1/embeddings", json=body).json()["data"]
    assert [one["left_out"] for one in data] == [["-5", "CT", "5"], []]
    assert get("tokens", text="经济CT")["left_out"] == ["CT"]
    assert get("neighbours", word="经济和CT的市场")["left_out"] == ["和", "的", "市场", "CT"]
    refused = get("neighbours", word="经济A")
    assert refused["reason"] == "filter.keep: han drops Latin words ('A')"
    assert refused["reason"] in refused["error"]["message"]
    assert get("analogies", model="best", a="中国", b="北京", c="银企")["unseen"] == ["银企"]


def test_the_champion_is_the_default_and_other_spaces_are_named(space, tmp_path, cli, monkeypatch):
    workspace = shutil.copytree(space, tmp_path / "w")
    monkeypatch.chdir(workspace)
    assert not cli("similar", "best", "经济").err
    info = json.loads((shutil.copytree("models/odd", workspace / "aligned") / "model.json").read_text())
    info["registered"] = {"name": "hanvec", "version": "7", "run": "0"}
    (workspace / "aligned/model.json").write_text(json.dumps(info))
    assert "not in the champion's space" in cli("similar", "best", "经济").err
    assert "champion's space" not in cli("embed", "champion", "经济").err
    with serving(cwd=workspace) as client:
        default, other, same = (
            client.post("/v1/embeddings", json={"input": "经济", "model": model}).json()
            for model in (None, "best", "odd")
        )
    assert (default["model"], default["version"], default["warning"]) == ("champion", "7", None)
    assert "not in the champion's space" in other["warning"]
    assert same["warning"] is None


def test_the_openapi_page_has_a_working_example_and_the_real_errors(client):
    spec = client.get("/openapi.json").json()
    (example,) = spec["components"]["schemas"]["EmbeddingRequest"]["examples"]
    assert client.post("/v1/embeddings", json=example).status_code == 200
    statuses = spec["paths"]["/v1/embeddings"]["post"]["responses"].keys()
    assert statuses == {"200", "400", "401", "404", "4XX", "503"}


def test_a_fault_of_the_server_shows_no_path(tmp_path):
    saved(tmp_path / "m", ["经济", "市场"], np.eye(2))
    with serving(tmp_path / "m") as client:
        np.load(tmp_path / "m/vectors.npy", mmap_mode="r+")[1] = np.nan
        answer = client.post("/v1/embeddings", json={"input": "市场"})
    assert answer.status_code == 500
    assert str(tmp_path) not in answer.text
    assert f"{tmp_path / 'm'} is damaged" in client.output


def connect(client, sent):
    connection = socket.create_connection((client.base_url.host, client.base_url.port), timeout=30)
    connection.sendall(sent)
    return connection


def posting(length):
    head = "POST /v1/embeddings HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {length}\r\n\r\n".encode()


def test_large_requests_past_the_bound_get_503_and_small_ones_go_on(space):
    def post(padding):
        body = b'{"input": "a"}' + b" " * padding
        return client.post("/v1/embeddings", content=body, headers={"content-type": "application/json"})

    with serving(cwd=space) as client:
        with ExitStack() as stack:
            for _ in range(50):
                stack.enter_context(connect(client, posting(4_000_000) + b" " * 3_900_000))
                busy = post(1_000_000)
                if busy.status_code != 200:
                    break
            assert (busy.status_code, busy.headers["retry-after"]) == (503, "1")
            assert "busy" in busy.json()["error"]["message"]
            assert post(0).status_code == 200
        assert any(post(3_000_000).status_code == 200 for _ in range(200))


@pytest.mark.slow
def test_eighteen_of_the_largest_requests_take_little_memory(space):
    body = {"input": ["经济的市场，" * 10_000] * 22}
    with serving(cwd=space) as client, ThreadPoolExecutor(18) as pool:
        server, peak = psutil.Process(client.pid), 0
        answers = [pool.submit(client.post, "/v1/embeddings", json=body) for _ in range(18)]
        while wait(answers, 0.05).not_done:
            peak = max(peak, server.memory_info().rss)
    assert {answer.result().status_code for answer in answers} == {200, 503}
    assert peak < 600e6


@pytest.mark.slow
def test_stalled_clients_are_dropped_and_hold_nobody_up(client):
    body = json.dumps({"input": ["经济"] * 2048}).encode()
    stalls = [b"", b"GET /health HTTP/1.1\r\nHo", posting(100) + b"{"] * 30
    with ExitStack() as stack:
        deaf = stack.enter_context(connect(client, (posting(len(body)) + body) * 20))
        connections = [stack.enter_context(connect(client, sent)) for sent in stalls]
        assert client.post("/v1/embeddings", json={"input": "经济"}).status_code == 200
        for connection in connections:
            with suppress(ConnectionResetError):
                assert connection.recv(1) == b""  # or it times out, after 30 s
        server = psutil.Process(client.pid)
        wait_for(lambda: deaf.getsockname() not in [one.raddr for one in server.net_connections()])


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


def test_answers_are_not_held_back_by_nagles_algorithm():
    with listen("127.0.0.1", 0, None) as listener, socket.create_connection(listener.getsockname()):
        connection, _ = listener.accept()
        with connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
