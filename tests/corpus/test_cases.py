"""Files of the kinds that users have reported against other tools."""

import base64
import json

import pytest


@pytest.mark.parametrize(("listing", "count"), [("files.jsonl", 16), ("files-2.jsonl", 13)])
def test_every_shared_case(shared, tmp_path, cli, monkeypatch, listing, count):
    cases = [json.loads(line) for line in (shared / "cases" / listing).read_text("utf-8").splitlines()]
    assert len(cases) >= count
    faults = []
    for case in cases:
        (tmp_path / case["id"]).mkdir()
        monkeypatch.chdir(folder := tmp_path / case["id"])
        for name, text in {case["filename"]: case.get("content", ""), **case.get("files", {})}.items():
            (folder / name).write_bytes(text.encode() or base64.b64decode(case["content_base64"]))
        shown = cli("text", case["filename"], *case["args"]).out
        faults += [(case["id"], "lost", text) for text in case["keep"] if text not in shown]
        faults += [(case["id"], "kept", text) for text in case["drop"] if text in shown]
    assert faults == []
