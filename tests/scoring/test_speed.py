import sys
from threading import Thread

import numpy as np
import pytest
from support import encoded, prose, run, topical, trained

from evaluation.speed.double.pages import Markup
from evaluation.speed.double.site import FULL_ARTICLES, server, write_dump
from evaluation.speed.double.words import Prose
from evaluation.speed.dump import markup_of
from evaluation.speed.text import tokenize
from evaluation.speed.watch import REST, watch
from hanvec.io.files import sha256
from hanvec.io.funnel import Tally
from hanvec.sources.fetch.dumps import fetch_dump, part_files
from hanvec.sources.fetch.dumpsite import newest_date
from hanvec.sources.read.formats import read_pages
from hanvec.sources.settings import SourceSettings


def table(tmp_path, *options):
    (tmp_path / "corpus.txt").write_text(prose(1200))
    return run("python", "-m", "evaluation.speed", tmp_path / "corpus.txt", *options).stdout.splitlines()


@pytest.mark.slow
def test_the_text_benchmark_runs_us_and_the_peers(tmp_path):
    lines = table(tmp_path, "--only", "text", "--dump-mb", 0.2)
    assert sum("MB/s" in line for line in lines) == 2
    assert sum(line.rstrip().endswith(" tokens") and " 0 tokens" not in line for line in lines) == 2


@pytest.mark.slow
def test_the_training_benchmark_scores_each_model_and_gensim_beside_two(tmp_path):
    lines = table(tmp_path, "--only", "training", "--epochs", 1)
    firsts = [words[0] for words in map(str.split, lines) if words]
    assert [word for word in firsts if word in ("skipgram", "cbow", "glove", "gensim")] == [
        *("skipgram", "gensim", "cbow", "gensim", "glove")
    ]


@pytest.mark.slow
def test_the_query_benchmark_compares_our_answers_with_gensims(tmp_path):
    trained(encoded(tmp_path, topical(300)), tmp_path / "model")
    lines = run("python", "-m", "evaluation.speed.queries", tmp_path / "model", "--queries", 5).stdout
    assert lines.count("with 100.0% of its answers") == 3


def test_the_double_is_a_dump_that_changes_a_little_each_month(tmp_path, monkeypatch):
    (tmp_path / "corpus.txt").write_text(prose(1200))
    tokenize(tmp_path / "corpus.txt", tmp_path)
    words, markup = Prose.read(tmp_path / "segment"), Markup.collect(markup_of(None))
    dates = "20261101", "20261201"
    for site, date in (("site", dates[0]), ("site", dates[1]), ("again", dates[0])):
        write_dump(tmp_path / site, date, 1000 / FULL_ARTICLES, 1, words, markup)
    assert sha256(tmp_path / "again/zhwiki" / dates[0]) == sha256(tmp_path / "site/zhwiki" / dates[0])
    with server(tmp_path / "site", 0) as served:
        Thread(target=served.serve_forever, daemon=True).start()
        monkeypatch.setenv("HANVEC_DUMPS_URL", f"http://127.0.0.1:{served.server_port}")
        assert newest_date() == dates[1]
        parts = [part_files(fetch_dump(date, tmp_path, None), date, tmp_path) for date in dates]
        served.shutdown()
    tally = Tally("extract")
    old, new = (
        {page.text for page in read_pages(files, SourceSettings(source="a"), tally)} for files in parts
    )
    assert (len(parts[0]), len(old), len(old - new)) == (8, 1000, 50)
    assert tally.dropped["redirects"]["pages"] + tally.dropped["not an article"]["pages"] == 2000
    assert np.median([*map(len, old)]) < 0.8 * np.mean([*map(len, old)])


def test_the_watch_gives_each_stage_its_own_memory_and_disk(tmp_path):
    (tmp_path / "tasks").mkdir()
    (tmp_path / "tasks/__init__.py").touch()
    hold = "import sys, time; data = b'x' * int(sys.argv[1]) * 10**6; time.sleep(1.5)"
    (tmp_path / "tasks/train.py").write_text(hold)
    (tmp_path / "file").write_bytes(bytes(1000))
    script = f"{sys.executable} -m tasks.train 1 && {sys.executable} -m tasks.train 200; exit 3"
    usages, status = watch(["sh", "-c", script], tmp_path)
    assert (list(usages), status) == (["train@1", "train@200", REST], 3)
    assert usages["train@1"].memory < 200e6 < usages["train@200"].memory
    assert usages["train@200"].disk >= 1000
