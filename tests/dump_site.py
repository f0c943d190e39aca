"""Wikimedia's dump site in small, on loopback, with the faults of real servers.

    with DumpSite() as site:
        monkeypatch.setenv("HANVEC_DUMPS_URL", site.url)
        site.publish("20261101", dump_xml({"数学": "数学是一门学科。"}))
        site.faults.cut_after = 1000

`site.files` maps a path to its bytes, so the site can serve any other file too.
"""

import bz2
import hashlib
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape

EXPORTS = "/other/mediawiki_content_current/zhwiki/"


def dump_xml(articles, first_id=1):
    """A MediaWiki export of `articles`, a mapping from title to wikitext."""
    pages = "".join(
        f"  <page>\n    <title>{escape(title)}</title>\n    <ns>0</ns>\n    <id>{number}</id>\n"
        f'    <revision>\n      <text xml:space="preserve">{escape(text)}</text>\n'
        "    </revision>\n  </page>\n"
        for number, (title, text) in enumerate(articles.items(), first_id)
    )
    head = '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="zh">\n'
    return f"{head}  <siteinfo>\n    <dbname>zhwiki</dbname>\n  </siteinfo>\n{pages}</mediawiki>\n".encode()


def multistream(xml):
    """Header, pages and footer as separate bz2 streams. Anything but a whole export is one stream."""
    start, end = xml.find(b"  <page>"), xml.rfind(b"</mediawiki>")
    pieces = (xml[:start], xml[start:end], xml[end:]) if 0 < start < end else (xml,)
    return b"".join(map(bz2.compress, pieces))


@dataclass
class Faults:
    """`refusals` meet any request. The rest spare listings, status files and lists of checksums."""

    refusals: list = field(default_factory=list)  # (status, headers) to answer the next requests with
    cut_after: int | None = None  # close the connection after this many bytes of a body...
    cuts: float = float("inf")  # ...this many times
    wrong_bytes: float = 0  # how many bodies get one byte changed
    ignore_range: bool = False
    no_etag: bool = False
    no_length: bool = False  # send no Content-Length, so that a cut looks like the end


@dataclass
class Request:
    method: str
    path: str
    headers: dict


class DumpSite:
    def __init__(self, host="127.0.0.1"):
        self.files = {}
        self.forbidden = ()  # the starts of paths that get a 403
        self.faults = Faults()
        self.requests = []
        self._server = ThreadingHTTPServer((host, 0), _Handler)
        self._server.site = self
        self.url = f"http://{host}:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def publish(self, date, *parts, status="done", job="articlesmultistreamdump"):
        """Add a job to a run in the classic layout, with a file for each XML part. Returns their paths."""
        folder = f"/zhwiki/{date}/"
        multi = "-multistream" if "multistream" in job else ""
        files = {}
        for number, xml in enumerate(parts, 1):
            part, pages = ("", "") if job.endswith("recombine") else (number, f"-p{number}001p{number}999")
            stem = f"zhwiki-{date}-pages-articles{multi}"
            files[f"{stem}{part}.xml{pages}.bz2"] = multistream(xml) if multi else bz2.compress(xml)
            if multi:
                files[f"{stem}-index{part}.txt{pages}.bz2"] = bz2.compress(b"0:1:title\n")
        entries = {
            name: {"size": len(data), "url": folder + name}
            | {kind: hashlib.new(kind, data).hexdigest() for kind in ("md5", "sha1")}
            for name, data in sorted(files.items())
        }
        state = json.loads(self.files.get(folder + "dumpstatus.json", '{"jobs": {}, "version": "0.8"}'))
        state["jobs"][job] = {"status": status, "files": entries}
        self.files.update({folder + name: data for name, data in files.items()})
        self.files[folder + "dumpstatus.json"] = json.dumps(state).encode()
        return [folder + name for name in files if ".xml" in name]

    def publish_export(self, date, *parts, complete=True):
        """The same in the successor layout."""
        day = f"{date[:4]}-{date[4:6]}-{date[6:]}"
        folder = f"{EXPORTS}{day}/xml/bzip2/"
        files = {f"zhwiki-{day}-p{n}001p{n}999.xml.bz2": bz2.compress(xml) for n, xml in enumerate(parts, 1)}
        self.files.update({folder + name: data for name, data in files.items()})
        if complete:
            sums = [f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in sorted(files.items())]
            self.files[folder + "SHA256SUMS"] = "".join(sums).encode()
        return [folder + name for name in files]

    def expire(self, date):
        self.files = {path: data for path, data in self.files.items() if date not in path.replace("-", "")}

    def downloads(self):
        """The path of every GET of a data file, in order."""
        return [r.path for r in self.requests if r.method == "GET" and _is_data(r.path)]

    def _listing(self, folder):
        rests = (path.removeprefix(folder).partition("/") for path in self.files if path.startswith(folder))
        names = sorted({name + slash for name, slash, _ in rests})
        links = "".join(f'<a href="{name}">{name}</a>\n' for name in ["../", *names, "latest/"])
        return f"<html><body><pre>{links}</pre></body></html>".encode() if names else None


def _is_data(path):
    return not path.endswith(("/", "dumpstatus.json", "SHA256SUMS"))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, path = self.server.site, self.path.partition("?")[0]
        site.requests.append(Request(self.command, path, dict(self.headers)))
        if site.faults.refusals:
            return self._answer(*site.faults.refusals.pop(0))
        if not self.headers.get("User-Agent", "python").lower().startswith("hanvec"):
            return self._answer(403, {})
        if path.startswith(site.forbidden):
            return self._answer(403, {}, b"<html><head><title>403</title></head>\n<p>Ask us first.</p>\nMore")
        data = site._listing(path) if path.endswith("/") else site.files.get(path)
        if data is None:
            return self._answer(404, {})
        faults = site.faults if _is_data(path) and self.command == "GET" else Faults()
        status, headers = 200, {} if faults.no_etag else {"ETag": f'"{hashlib.md5(data).hexdigest()}"'}
        if "Range" in self.headers and not faults.ignore_range:
            start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
            if start >= len(data):
                return self._answer(416, {"Content-Range": f"bytes */{len(data)}"})
            headers["Content-Range"] = f"bytes {start}-{len(data) - 1}/{len(data)}"
            status, data = 206, data[start:]
        if not faults.no_length:
            headers["Content-Length"] = len(data)
        if faults.wrong_bytes:
            faults.wrong_bytes -= 1
            data = bytes([data[0] ^ 1]) + data[1:]
        if faults.cut_after is not None and faults.cuts:
            faults.cuts -= 1
            data = data[: faults.cut_after]
        return self._answer(status, headers, data)

    do_HEAD = do_GET

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def _answer(self, status, headers, body=b""):
        with suppress(ConnectionError):  # the client may have seen enough
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

    def log_message(self, *_):
        pass
