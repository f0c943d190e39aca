"""Downloads through a proxy, and from a mirror that has only a part of the site."""

import json
import os
import random
import select
import socket
import socketserver
import threading
from types import SimpleNamespace

import pytest
from dump_site import DumpSite, dump_xml

from hanvec import HanvecError
from hanvec.sources.fetch import web
from hanvec.sources.fetch.dumps import fetch_dump, part_files, prune
from hanvec.sources.fetch.dumpsite import newest_date
from hanvec.sources.read.mediawiki import count_articles

XML = dump_xml({"数学": "数学是一门学科。"})


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    clean = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    monkeypatch.setattr(os, "environ", clean)
    monkeypatch.setattr(web, "_answered", set())
    monkeypatch.setattr(web, "time", SimpleNamespace(sleep=(waits := []).append))
    return waits


@pytest.fixture
def abroad():
    """A site at an address that is not exempt from proxies."""
    try:
        site = DumpSite("127.0.0.2")
    except OSError:
        pytest.skip("needs a second loopback address")
    with site:
        site.files["/page"] = b"text"
        yield site


@pytest.fixture
def socks():
    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            client = self.request
            client.recv(99)
            client.sendall(b"\5\0")
            asked = client.recv(99)
            server.uses += 1
            with socket.create_connection((socket.inet_ntoa(asked[4:8]), int.from_bytes(asked[8:]))) as site:
                client.sendall(b"\5\0\0\1" + bytes(6))
                while data := (ready := select.select([client, site], [], [])[0][0]).recv(1 << 16):
                    (site if ready is client else client).sendall(data)

    with socketserver.TCPServer(("127.0.0.1", 0), Relay) as server:
        server.uses, server.address = 0, f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("form", ["socks5://%s", "socks://%s/", "SOCKS5H://%s "])
def test_a_socks_proxy_is_used_but_not_for_this_machine(site, abroad, socks, form):
    os.environ |= {"ALL_PROXY": form % socks.address, "no_proxy": "[::1], fe80::/10;*.local"}
    site.files["/page"] = b"text"
    assert web.read_page(site.url + "/page") == web.read_page(abroad.url + "/page") == "text"
    assert socks.uses == 1


def test_a_proxy_that_cannot_be_used_is_named(abroad):
    with DumpSite() as closed:
        pass
    os.environ["http_proxy"] = closed.url.replace("//", "//user:secret@")
    with pytest.raises(web.HanvecError, match=f"cannot reach .*the proxy {closed.url} is running"):
        web.read_page(abroad.url + "/page")
    os.environ["http_proxy"] = closed.url.replace("http", "socks4")
    with pytest.raises(HanvecError, match="http_proxy names a socks4:// proxy"):
        web.read_page(abroad.url + "/page")


def test_wikimedia_is_given_a_contact(site):
    with pytest.raises(HanvecError, match="HANVEC_CONTACT"):
        web.user_agent("https://dumps.wikimedia.org/zhwiki/")
    os.environ["HANVEC_CONTACT"] = "张 zhang@example.org\n"
    web.read_page(site.url + "/")
    assert "; %E5%BC%A0 zhang@example.org)" in site.requests[0].headers["User-Agent"]


def test_a_refusal_is_quoted(site):
    site.forbidden = ("/",)
    with pytest.raises(HanvecError, match=r"403 Forbidden: Ask us first\.$"):
        newest_date()


def test_a_host_that_has_answered_is_waited_for(own_environment):
    with DumpSite() as site:
        web.read_page(site.url + "/first")
    with pytest.raises(HanvecError, match="Run again later"):
        web.read_page(site.url + "/second")
    assert sum(own_environment) > 300


def test_a_fresh_classic_dump_is_preferred_and_a_layout_holds(site, tmp_path):
    site.publish("20261001", XML)
    site.publish_export("20261101", XML)
    assert newest_date() == "20261001"
    assert fetch_dump("20261101", tmp_path, None)[0].layout == "export"
    site.publish("20261101", XML)
    assert newest_date() == "20261101"
    for layout, found in ((None, "classic"), ("export", "export"), ("classic", "classic")):
        assert fetch_dump("20261101", tmp_path / "other", None, layout)[0].layout == found
    with pytest.raises(HanvecError, match=r"corpus\.layout is export"):
        fetch_dump("20261001", tmp_path, None, "export")


def test_a_mirror_gives_what_it_has(site, tmp_path, capsys):
    site.forbidden = ("/other/",)
    site.publish("20261001", XML)
    del site.files[site.publish("20261101", XML, XML)[1]]
    assert newest_date() == "20261001"
    warnings = capsys.readouterr().err
    assert "403" in warnings
    assert "does not have all of it" in warnings

    (whole,) = site.publish("20261101", XML, job="articlesdumprecombine")
    status = json.loads(site.files["/zhwiki/20261101/dumpstatus.json"])
    for file in status["jobs"]["articlesdumprecombine"]["files"].values():
        del file["md5"], file["sha1"]
    site.files["/zhwiki/20261101/dumpstatus.json"] = json.dumps(status).encode()
    part_files(fetch_dump(newest_date(), tmp_path, None), "20261101", tmp_path)
    assert site.downloads() == [whole]
    assert "no checksums" in capsys.readouterr().err


def test_only_the_start_of_a_large_export_is_fetched(site, tmp_path):
    noise = random.Random(0)
    large = dump_xml({str(number): noise.randbytes(600).hex() for number in range(2000)})
    site.publish_export("20261101", XML, large, XML)
    site.faults.cut_after = 600_000  # of 1.2 MB
    files = part_files(fetch_dump("20261101", tmp_path, 11), "20261101", tmp_path)
    assert [count_articles(file, 99) for file in files] == [1, 10]
    assert len(site.downloads()) == 2
    prune(tmp_path, 0, None)
    assert list((tmp_path / "dumps").iterdir()) == []
