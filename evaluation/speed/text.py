"""The contenders from a dump to tokens."""

import re
import time
from collections.abc import Callable
from pathlib import Path

from evaluation.speed.dump import FILE
from hanvec.io.funnel import MAIN, Tally
from hanvec.io.shards import map_shards
from hanvec.parallel import workers
from hanvec.sources.extract import extract
from hanvec.sources.fetch.local import list_files
from hanvec.sources.read.formats import read_pages
from hanvec.sources.settings import SourceSettings
from hanvec.sources.wikitext.clean import clean
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer

# The cleaners are timed on this many characters at most.
CLEANED = 20_000_000


def prepare(corpus: str, work: str) -> None:
    """What the trainers and the dump's builder start from."""
    from hanvec.corpus.encode import Source, encode
    from hanvec.io.bzip2_block import decode_block

    decode_block(bytes(20), 0, 160)  # compiles it, so that no timing includes that
    folder = Path(work)
    _to_tokens(Path(corpus), folder)
    Tokenizer(TextSettings()).save(folder / "text")
    encode({MAIN: Source(folder / "filter")}, folder / "encoded", folder / "text")


def tokens_ours(work: str) -> dict[str, str]:
    return {"made": f"{_to_tokens(Path(work) / FILE, Path(work) / 'ours').given['tokens']:,} tokens"}


def segment(source: Path, out: Path) -> Path:
    """Run the stages up to `segment` under `out`, and return the folder of its shards."""
    extract(list_files(source), out / "extract", SourceSettings(source=str(source)))
    map_shards("convert", Tokenizer(TextSettings()).step("convert"), out / "extract", out / "convert")
    map_shards("segment", Tokenizer(TextSettings()).step("segment"), out / "convert", out / "segment")
    return out / "segment"


def _to_tokens(source: Path, out: Path) -> Tally:
    return map_shards(
        "filter", Tokenizer(TextSettings()).step("filter"), segment(source, out), out / "filter"
    )


def tokens_classic(work: str) -> dict[str, str]:
    """As the tutorials have it: WikiCorpus's processes feed one that converts, cuts and filters."""
    import jieba
    import zhconv
    from gensim.corpora import WikiCorpus

    jieba.setLogLevel("ERROR")
    jieba.dt.tmp_dir, chinese, count = work, re.compile("^[\u4e00-\u9fa5]+$"), 0
    with (Path(work) / "classic.txt").open("w", encoding="utf-8") as file:
        for pieces in WikiCorpus(str(Path(work) / FILE), workers(), dictionary={}).get_texts():
            words = [w for w in jieba.cut(zhconv.convert(" ".join(pieces), "zh-hans")) if chinese.match(w)]
            count += len(words)
            print(" ".join(words), file=file)
    return {"made": f"{count:,} tokens"}


def clean_ours(work: str) -> dict[str, object]:
    return _clean(lambda text: "\n".join(clean(text)), work)


def clean_gensim(work: str) -> dict[str, object]:
    from gensim.corpora.wikicorpus import filter_wiki

    return _clean(filter_wiki, work)


def _clean(cleaner: Callable[[str], str], work: str) -> dict[str, object]:
    texts, size = [], 0
    for page in read_pages([Path(work) / FILE], SourceSettings(source=FILE), Tally("extract")):
        texts.append(page.text)
        if (size := size + len(page.text)) > CLEANED:
            break
    began = time.perf_counter()
    for text in texts:
        cleaner(text)
    seconds = time.perf_counter() - began
    return {
        "seconds": seconds,
        "made": f"{sum(len(text.encode()) for text in texts) / seconds / 1e6:.1f} MB/s",
    }
