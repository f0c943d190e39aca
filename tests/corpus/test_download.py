import hashlib
import shutil
from types import SimpleNamespace

import pytest
from dump_site import dump_xml

from hanvec import HanvecError
from hanvec.sources.fetch import web
from hanvec.sources.fetch.dumps import prune
from hanvec.sources.fetch.dumpsite import newest_date
from hanvec.sources.fetch.transfer import download
from hanvec.sources.files import fetch, source_files
from hanvec.sources.settings import SourceSettings

DATA = bytes(range(256)) * 40
CHECKSUM = "sha256:" + hashlib.sha256(DATA).hexdigest()
PARTS = [dump_xml({f"{part}-{n}": "正文。" for n in range(3)}) for part in range(11)]


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(web, "WAITS", (0, 0, 0))


@pytest.fixture
def get(site, tmp_path):
    site.files["/f"] = DATA

    def call(checksum=CHECKSUM):
        download(site.url + "/f", tmp_path / "f", checksum)
        return (tmp_path / "f").read_bytes()

    return call


def files_of(tmp_path, date=None, source="zhwiki", **more):
    settings = SourceSettings(source=source, **more)
    fetch(settings, tmp_path / "raw", tmp_path / "store", date)
    return source_files(settings, tmp_path / "raw", tmp_path / "store", tmp_path)


@pytest.mark.parametrize("checksum", [CHECKSUM, None])
def test_a_cut_transfer_resumes(site, get, checksum):
    site.faults.cut_after = 4000
    assert get(checksum) == DATA
    assert [request.headers.get("Range") for request in site.requests] == [None, "bytes=4000-", "bytes=8000-"]
    assert site.requests[0].headers["User-Agent"].startswith("hanvec/")


def test_a_server_that_ignores_range(site, get):
    site.faults.cut_after, site.faults.cuts, site.faults.ignore_range = 4000, 1, True
    assert get() == DATA


def test_wrong_bytes_get_one_more_try(site, get, tmp_path):
    site.faults.wrong_bytes = 2
    with pytest.raises(HanvecError, match="checksum"):
        get()
    assert not (tmp_path / "f").exists()
    site.faults.wrong_bytes = 1
    assert get() == DATA


def test_retry_after_is_honoured(site, get, monkeypatch):
    waits = []
    monkeypatch.setattr(web, "time", SimpleNamespace(sleep=waits.append))
    site.faults.refusals = [(429, {"Retry-After": "7"}), (503, {})]
    assert get() == DATA
    assert waits == [7, 0]


def test_the_disk_is_checked_first(site, tmp_path, monkeypatch):
    site.publish("20261101", *PARTS)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=500))
    with pytest.raises(HanvecError, match="not enough disk space"):
        files_of(tmp_path)
    assert not site.downloads()


def test_the_newest_complete_dump_in_either_layout(site, tmp_path):
    site.publish("20261001", PARTS[0])
    site.publish("20261101", PARTS[0], status="in-progress")
    site.publish_export("20261201", PARTS[0], complete=False)
    assert newest_date() == "20261001"
    paths = site.publish_export("20261201", *PARTS[:2])
    assert [file.read_bytes() for file in files_of(tmp_path)] == [site.files[path] for path in paths]


def test_parts_come_in_order_and_only_as_needed(site, tmp_path):
    paths = site.publish("20261101", *PARTS)
    assert len(files_of(tmp_path, max_articles=4)) == 2
    assert site.downloads() == paths[:2]
    assert [file.name for file in files_of(tmp_path)] == [path.rpartition("/")[2] for path in paths]
    assert site.downloads() == paths


def test_an_expired_date_lists_the_others_unless_it_is_stored(site, tmp_path):
    site.publish("20261001", PARTS[0])
    site.publish("20261101", PARTS[1])
    stored = files_of(tmp_path, "20261001")
    site.expire("20261001")
    assert files_of(tmp_path, "20261001") == stored
    with pytest.raises(HanvecError, match=r"has expired.*20261101"):
        files_of(tmp_path / "elsewhere", "20261001")


def test_retention_spares_the_users_files(site, tmp_path):
    for date in ("20260901", "20261001", "20261101"):
        site.publish(date, PARTS[0])
        files_of(tmp_path, date)
    mine = tmp_path / "store/dumps/20260901/notes.txt"
    mine.write_text("mine")
    assert prune(tmp_path / "store", 1, "20261001") == ["20260901"]
    assert list(mine.parent.iterdir()) == [mine]
    assert len(list(tmp_path.glob("store/dumps/*/*.bz2"))) == 2


def test_a_url_keeps_its_name_and_a_web_page_is_refused(site, tmp_path):
    site.files |= {"/a.csv": b"text\n", "/login": b"<!DOCTYPE html>"}
    assert [file.name for file in files_of(tmp_path, source=site.url + "/a.csv?key=secret")] == ["a.csv"]
    with pytest.raises(HanvecError, match="web page"):
        files_of(tmp_path, source=site.url + "/login")
    with pytest.raises(HanvecError, match="does not exist") as error:
        files_of(tmp_path, source=site.url + "/gone?key=secret")
    assert "secret" not in str(error.value)


def test_no_network(tmp_path):
    from dump_site import DumpSite

    with DumpSite() as closed:
        pass
    with pytest.raises(HanvecError, match="cannot reach"):
        files_of(tmp_path, source=closed.url + "/a.txt")


def test_the_starter_corpus_has_no_tags(tmp_path):
    news, *reviews = files_of(tmp_path, source="starter")
    assert news.read_text().startswith("迈向充满希望的新世纪")
    assert len(reviews) == 2
