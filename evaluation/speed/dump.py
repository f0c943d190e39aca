"""Build a dump of any size: given markup, with its prose replaced by the corpus's, so pages do not repeat."""

import bz2
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from xml.sax.saxutils import escape

from hanvec.io.funnel import Tally
from hanvec.io.shards import list_shards, read_shard
from hanvec.parallel import workers
from hanvec.sources.fetch.local import list_files
from hanvec.sources.read.formats import read_pages
from hanvec.sources.settings import SourceSettings

FILE = "dump.xml.bz2"
# Shorter runs are mostly the names of templates and namespaces, which must stay.
_PROSE = re.compile("([\u4e00-\u9fff]{6,})")
_SENTENCE = (
    "这里是正文的第一部分[[条目的完整名称|链接的显示文字]]，这里是正文的第二部分（{{lang-en|example}}）。"
    "<ref>{{cite web|url=https://example.org/a|title=参考资料的标题|date=2020-01-01}}</ref>"
)
_PAGE = (
    "{{Infobox|名称=信息框里的名称|说明=信息框里的一段说明}}\n'''这个条目的标题'''是-{zh-cn:软件;zh-tw:軟體}-。\n"
    + f"\n== 这一节的小标题 ==\n[[File:a.jpg|thumb|一张图片的说明]]\n{_SENTENCE * 5}\n* 列表里的一个项目\n"
    * 8
    + '{| class="wikitable"\n|-\n| 表格里的一格文字 || 12\n|}\n[[Category:某一个分类的名称]]'
)


def build(work: Path, megabytes: float, wikitext: Path | None) -> None:
    """Write a multistream file of 100 pages a stream, like Wikimedia's."""
    streams = _streams(markup_of(wikitext), _characters(work / "extract"), megabytes * 1e6)
    with (work / FILE).open("wb") as file, ThreadPoolExecutor(workers()) as pool:
        while some := list(islice(streams, 2 * workers())):
            file.writelines(pool.map(bz2.compress, some))


def articles(dump: Path) -> Iterator[str]:
    """Yield the wikitext of a dump, or of a folder of them."""
    for page in read_pages(list_files(dump), SourceSettings(source=str(dump)), Tally("extract")):
        yield page.text


def markup_of(wikitext: Path | None) -> list[str]:
    """Return the first pages of a real dump. Without one, give a page of our own."""
    return list(islice(articles(wikitext), 1000)) if wikitext else [_PAGE]


def _characters(shards: Path) -> Iterator[str]:
    """Yield the corpus's Han characters, round and round."""
    for shard in cycle(list_shards(shards)):
        yield from re.sub("[^\u4e00-\u9fff]+", "", "".join(read_shard(shard)))


def _streams(texts: list[str], characters: Iterator[str], size: float) -> Iterator[bytes]:
    yield b'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">\n'
    pages = []
    for number, parts in enumerate(cycle([_PROSE.split(escape(text)) for text in texts]), 1):
        text = "".join("".join(islice(characters, len(p))) if n % 2 else p for n, p in enumerate(parts))
        pages.append(
            f"<page><title>条目{number}</title><ns>0</ns><id>{number}</id>"
            f"<revision><text>{text}</text></revision></page>\n".encode()
        )
        size -= len(pages[-1])
        if len(pages) == 100 or size <= 0:
            yield b"".join(pages)
            pages = []
        if size <= 0:
            break
    yield b"</mediawiki>\n"
