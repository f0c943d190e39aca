"""The contenders from a dump to tokens. Both keep only Han words, as the classic recipe does."""

import re
import time
from itertools import islice
from pathlib import Path

from evaluation.speed.dump import FILE, articles
from hanvec.io.funnel import MAIN
from hanvec.io.shards import map_shards
from hanvec.parallel import workers
from hanvec.sources.extract import extract
from hanvec.sources.fetch.local import list_files
from hanvec.sources.settings import SourceSettings
from hanvec.sources.wikitext.clean import clean
from hanvec.text.settings import FilterSettings, TextSettings
from hanvec.text.tokenizer import Tokenizer

TOKENIZER = Tokenizer(TextSettings(filter=FilterSettings(keep="han")))
# The cleaners are timed on this many pages at most.
PAGES = 500


def tokenize(source: Path, out: Path) -> int:
    """Run the stages up to `filter`, each into its folder in `out`, and return the number of tokens."""
    extract(list_files(source), out / "extract", SourceSettings(source=str(source), public=True))
    map_shards("convert", TOKENIZER.step("convert"), out / "extract", out / "convert")
    map_shards("segment", TOKENIZER.step("segment"), out / "convert", out / "segment")
    return map_shards("filter", TOKENIZER.step("filter"), out / "segment", out / "filter").given["tokens"]


def prepare(corpus: Path, work: Path) -> None:
    """Make what the trainers and the dump's builder start from."""
    from hanvec.corpus.encode import Source, encode

    tokenize(corpus, work)
    encode({MAIN: Source(work / "filter")}, work / "encoded", TOKENIZER)


def ours(work: Path) -> dict[str, str]:
    return {"made": f"{tokenize(work / FILE, work / 'ours'):,} tokens"}


def classic(work: Path) -> dict[str, str]:
    """Run the tutorials' script: WikiCorpus's processes feed one that converts, cuts and filters."""
    import jieba
    import zhconv
    from gensim.corpora import WikiCorpus

    jieba.setLogLevel("ERROR")
    jieba.dt.tmp_dir, chinese, count = work, re.compile("^[\u4e00-\u9fa5]+$"), 0
    with (work / "classic.txt").open("w", encoding="utf-8") as file:
        for pieces in WikiCorpus(str(work / FILE), workers(), dictionary={}).get_texts():
            words = [w for w in jieba.cut(zhconv.convert(" ".join(pieces), "zh-hans")) if chinese.match(w)]
            count += len(words)
            print(" ".join(words), file=file)
    return {"made": f"{count:,} tokens"}


def cleaner(work: Path, peer: bool = False) -> dict[str, object]:
    """Time our cleaner, or gensim's, on pages that are already in memory."""
    from gensim.corpora.wikicorpus import filter_wiki

    texts = list(islice(articles(work / FILE), PAGES))
    began = time.perf_counter()
    list(map(filter_wiki if peer else clean, texts))
    seconds = time.perf_counter() - began
    return {"seconds": seconds, "made": f"{len(''.join(texts).encode()) / seconds / 1e6:.1f} MB/s"}
