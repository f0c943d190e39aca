"""Tell which fields of a file's records hold prose, and make a page of each record."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean

from hanvec.errors import HanvecError
from hanvec.io.columns import ENDINGS, TEXT, column_key, find_column
from hanvec.io.funnel import Tally
from hanvec.io.records import Record
from hanvec.settings import nearest
from hanvec.sources.read.markup import strip_tags
from hanvec.sources.read.page import Page
from hanvec.text.letters import HAN, count_characters

# Fields are judged for this many records at a time. One that has held prose is read from then on.
BLOCK = 200
# In Han characters or foreign words: a phrase is longer than a name, and a passage than any label or address.
PHRASE, PASSAGE = 4, 30
# The field that holds a line of prose among the rows of a table. It is always read.
LOOSE = "\n"
TITLE = ("title", "headline", "subject", "contenttitle", "标题", "標題", "题目", "題目")
PROSE = (
    *TEXT,
    *TITLE,
    *("question", "query", "ask", "answer", "reply", "response", "prompt", "instruction", "context"),
    *("summary", "abstract", "description", "message", "msg"),
    *("问题", "問題", "提问", "提問", "问", "問", "回答", "答案", "答", "回复", "回覆", "答复", "答覆"),
    *("摘要", "描述", "简介", "簡介", "消息"),
)
# The ends of the names of fields that describe a record. They are read only if they hold sentences.
_ABOUT = re.compile(
    r"(?:label|category|categories|class|tag|keyword|type|department|branch|court|source|author|sender|user"
    r"|address|location|city|id|date|time|url|[标標][签籤]|[类類][别別型]|分[类類]|[关關][键鍵][词詞字]"
    r"|[编編序账帳案文][号號]|日期|[时時][间間]|[来來]源|地址|位置|科室|部[门門]|法院|[单單]位|工具|用[户戶]|[人者])s?\d*$"
)
# A nickname may well look like a sentence.
_PERSON = re.compile(r"(?:nick|screen|user)name|[昵暱][称稱]|姓名|用[户戶]名")
# Digits take along the characters of a date or a serial number: 2024年3月1日, 第12号.
_NOT_WORDS = re.compile(r"第?\d+[年月日号號时時点點分秒]?|星期.|[周週][一二三四五六日]|[上下]午")
_WORD = re.compile(rf"[{HAN}\u3040-\u30ff\uac00-\ud7af]|(?<= )[^\W\d_{HAN}]{{2}}|^[A-Za-z]++(?= )")
_SENTENCE = re.compile(rf"[。？！]|[{HAN}]{{4}}[，,?!](?:[{HAN}]{{5}}|$)|[a-z][.?!](?: |$)")


class Fields:
    """Makes the pages of one file. `named` is the `text_field` setting, and `mend` rewrites each text."""

    def __init__(self, named: str | Sequence[str] | None, tally: Tally, mend: Callable[[str], str]) -> None:
        self.named = [named] if isinstance(named, str) else list(named or [])
        self.header_names = [*PROSE, *(name for name in self.named if not name.isdecimal())]
        self.tally, self.mend = tally, mend
        self.seen: dict[str, None] = {}  # every field so far, if any are named

    def pages(self, records: Iterable[Record], path: Path) -> Iterator[Page]:
        """Yield a page for each record, with a line or more for each of its texts."""
        records, chosen, file = iter(records), {LOOSE}, str(path)
        while block := list(islice(records, BLOCK)):
            texts = [record.texts() for record in block]
            columns = defaultdict(list)
            for name, text in (field for fields in texts for field in fields.items()):
                columns[name].append(text)
            chosen.update(self._chosen(columns, chosen))
            taken = chosen if self.named or len(chosen) > 1 else {LOOSE, _largest(columns)}
            title = find_column(TITLE, columns)
            for record, fields in zip(block, texts, strict=True):
                name = fields.get(title or "", "").strip().partition("\n")[0][:80]
                yield self._page(Page("", None, file, record.unit, record.number, True, name), fields, taken)

    def check(self, path: Path) -> None:
        """Raise if the file had records, and none of them had a field that `text_field` names."""
        columns = [column for column in self.seen if column != LOOSE]
        for name in self.named:
            if self.seen and not _find(name, columns):
                hint = nearest(name, columns[:30]) if columns else "its records hold no text"
                raise HanvecError(f"{path} has no text field {name!r}: {hint}")

    def _chosen(self, columns: dict[str, list[str]], already: set[str]) -> list[str]:
        if self.named:
            self.seen.update(dict.fromkeys(columns or [LOOSE]))
            return [found for name in self.named for found in _find(name, list(columns))]
        return [name for name, texts in columns.items() if name not in already and _is_prose(name, texts)]

    def _page(self, page: Page, fields: dict[str, str], taken: set[str]) -> Page:
        is_extracted = "id" in fields and "curid=" in fields.get("url", "")
        is_wiki = "title" in fields and (
            is_extracted or any("-{" in t and "}-" in t for t in fields.values())
        )
        texts = []
        for name, text in fields.items():
            if name not in taken or (is_wiki and name == "title"):
                example = "" if text.isascii() else f"{name}: {text[:40]}"
                self.tally.skip("fields other than the text", example, characters=count_characters(text))
            else:
                texts.append(text if is_wiki else self._plain(text))
        page = page._replace(text="\n".join(texts))
        return wiki_page(page._replace(title=fields["title"]), self.tally) if is_wiki else page

    def _plain(self, text: str) -> str:
        plain = strip_tags(text)
        if plain != text:
            self.tally.skip(
                "tags and other markup", characters=count_characters(text) - count_characters(plain)
            )
        return self.mend(plain)


def wiki_page(page: Page, tally: Tally) -> Page:
    """Make WikiExtractor's text fit for our cleaner, which removes the markup that it leaks."""
    lines = page.text.lstrip().split("\n")
    if lines[0].strip() == page.title:
        tally.skip("titles and headers", characters=count_characters(lines.pop(0)))
    return page._replace(text="\n\n".join(lines))


def _find(name: str, columns: list[str]) -> list[str]:
    """Return the fields that a name stands for. A nested one answers to its path, and to the end of it."""
    key = column_key(name)
    keys = {column: column_key(column) for column in columns if column != LOOSE}
    if exact := [column for column in keys if keys[column] == key]:
        return exact
    if key.isdecimal():
        return list(keys)[int(key[:9]) - 1 :][:1] if int(key[:9]) else []
    wrapped = sorted((column for column in keys if key.endswith(f".{keys[column]}")), key=len)
    return [column for column in keys if keys[column].endswith(f".{key}")] or wrapped[-1:]


def _is_prose(name: str, texts: list[str]) -> bool:
    """Whether a field holds sentences or phrases, and not ids, dates, names or labels."""
    lines = [line for text in texts for line in strip_tags(text[:1000]).split("\n") if line.strip()]
    size = fmean([len(_WORD.findall(_NOT_WORDS.sub("", line))) for line in lines] or [0])
    key = column_key(name).rpartition(".")[2]
    has_sentences = 5 * sum(bool(_SENTENCE.search(line)) for line in lines) >= len(lines)
    if _PERSON.search(key):
        return False
    is_named = key in PROSE or key.endswith(ENDINGS)
    if size >= PASSAGE or (size >= 2 and is_named) or (size >= PHRASE and has_sentences):
        return True
    is_repeated = 2 * len(set(lines)) <= len(lines)
    return size >= PHRASE and not is_repeated and not _ABOUT.search(key)


def _largest(columns: dict[str, list[str]]) -> str:
    """Return the field with most Chinese, for records with no prose. Other letters only decide a tie."""

    def size(name: str) -> tuple[int, bool, int]:
        text = strip_tags("\n".join(columns[name]))
        return len(_WORD.findall(text)), column_key(name) in PROSE, len(text)

    return max((name for name in columns if not _ABOUT.search(column_key(name))), key=size, default=LOOSE)
