"""Leave out what only points elsewhere: reference lists, external links and navigation."""

import re
from functools import lru_cache
from typing import Literal

from hanvec.sources.wikitext.names import name_key
from hanvec.sources.wikitext.prose import is_prose
from hanvec.sources.wikitext.sentinels import BREAK, GAP

# Headings are matched in Simplified characters, without spaces or punctuation.
_LINK = "[链连联][接结]"
_SOURCES = f"(?:文献|资料|来源|书目|书籍|网[址站页]|著作|出处|文章|条目|资源|信息|资讯|阅读|参考|{_LINK})"
_POINTERS = (
    f"(?:主要|其[他它])?参考{_SOURCES}{{0,2}}|(?:外部|对外|站外|内部|引用|征引){_SOURCES}|外{_LINK}|官方网[站页]"
    f"|(?:相关|有关|关联|关连|其[他它])(?:条目|网[站页]|页面|主题|阅读|书目|文献|参见|{_LINK})"
    "|(?:另?请|另)?参[见看阅照]|另见|(?:延伸|[扩拓]展|扩充|进一步|深入|推荐|进阶|建议)(?:阅读|读物|书目)"
    "|(?:研究|[中英外日西]文)(?:书目|文献)|references?|externallinks?|seealso|furtherreading|bibliography"
)
# Notes, and words that may also head a part of the article, as 来源 does in one on a vitamin.
_DOUBTFUL = (
    f"注[释解记脚]?|[脚附备尾]注|(?:资料|数据|文献)?来源|引[用文]|出处|文献|书目|{_LINK}|(?:相关|关[联连])项目"
    "|(?:foot)?notes|sources"
)
_ONLY_POINTERS = re.compile(f"(?:{_POINTERS})(?:{_POINTERS}|{_LINK}|来源|文献|书目|资料|以?及|[和与暨])*")
_APPENDIX = re.compile(f"(?:{_POINTERS}|{_DOUBTFUL})(?:{_POINTERS}|{_DOUBTFUL}|资料|说明|以?及|[和与暨])*")
_LONGEST_HEADING = 16
_HEADING = re.compile(rf"\n{GAP}*+(=++)([^\n]*+)")
_NOT_NAME = re.compile(r"zh-[a-z]++|<[^<>]*+>|[\W\d_]")

# Lines are matched as they are written, so in both scripts.
_SEE = (
    "(?:主要?[条條]目|主文章|主[页頁]面|(?:另?[请請]|另|[亦也]可|[详詳][情细細][请請]?)?[参參][见見看阅閱]|[详詳另][见見]"
    "|[详詳][情细細][请請][见見]|更多(?:信息|[资資][讯訊料])|相[关關][条條]目)"
)
# What sets a line apart: an indent, italics, a bracket or a tag.
_APART = rf"(?:[ :*'（({GAP}]|<(?:small|div|span|i)\b[^<>\n]*+>)"
# The rest of a line, if it has no second sentence.
_TITLES = r"[^\n。]*+(?>(?:</\w++>|[^\w\n])*)(?![^\n])"
_SUBJECT = "(?:[本此][条條文页頁]|[关關][于於]|有[关關]|其他)"
_NAVIGATION_LINES = [
    # 主条目：[[…]]
    f"(?>{_APART}*){_SEE}'*+ ?[：:]{_TITLES}",
    # :参见[[…]]
    rf"(?>{_APART}+){_SEE}[ '《「]*+\[\[{_TITLES}",
    # :本条目介绍的是…。关于…，请见[[…]]。
    rf"(?>{_APART}+){_SUBJECT}[^\n]{{0,200}}?(?:[请請详詳][见見]|[参參][见見看阅閱])[^\n]*+",
    r""":*+<(?:div|span) class=["']?(?:dablink|hatnote|rellink)[^\n]*+""",
    # * [https://… 官方网站]
    rf"[*#]++[ '{GAP}]*+\[(?:https?:)?//[^\n，。]*+(?![^\n])",
]
# The lookahead spares blank lines, rows and headings five attempts.
_NAVIGATION = re.compile(rf"\n(?![\n|!={{\[])(?:{'|'.join(_NAVIGATION_LINES)})")
# The start or end of a table; or a line that held only templates, with the rows and such lines after it.
_ROW = rf"\n[|!](?!\}})[^\n]*+(?>(?:\n[^\n|!={{{GAP}][^\n]*+)*)"
_TABLES = re.compile(rf"\{{\||\n\|\}}|\n{GAP}++(?>(?:{_ROW}|\n[ \t{GAP}]*+(?![^\n]))+)")
# Every box has a row under a line with no text. Few pages have that, and it is far quicker to seek.
_FIRST_ROW = re.compile(rf"\n[ \t{GAP}]*+\n[|!](?!\}})")
_Keep = Literal["all", "prose", "nothing"]


def drop_appendices(text: str) -> str:
    """Return the page without its appendices and lines of navigation.

    The text must start with a line feed.
    """
    before, *parts = _HEADING.split(text)
    out = [before]
    # The level of each heading that is still open, and what is kept under it.
    above: list[tuple[int, _Keep]] = [(0, "all")]
    for signs, rest, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        title = rest.rstrip(" \t" + GAP + BREAK)
        keep = above[-1][1]
        if level := min(len(signs), len(title) - len(title.rstrip("="))):
            while above[-1][0] >= level:
                above.pop()
            keep = _kept_under(title[:200]) or above[-1][1]
            above.append((level, keep))
        if keep == "all":
            out += "\n", signs, rest, body
        elif keep == "prose":
            out += ("\n\n" + line for line in body.split("\n") if is_prose(line))
    return _NAVIGATION.sub("\n", _drop_boxes("".join(out)))


def _drop_boxes(text: str) -> str:
    """Drop the rows of each table that templates both open and close, as they do a succession box."""
    depth = 0

    def kept(found: re.Match[str]) -> str:
        nonlocal depth
        depth = max(depth + {"{|": 1, "\n|}": -1}.get(found[0], 0), 0)
        has_rows = "\n|" in found[0] or "\n!" in found[0]
        last_line = found[0].rstrip().rpartition("\n")[2]
        is_closed = last_line.startswith(GAP) and not text.startswith("\n|}", found.end())
        return "\n" if has_rows and is_closed and not depth else found[0]

    return _TABLES.sub(kept, text) if _FIRST_ROW.search(text) and "\n|" in text else text


@lru_cache(maxsize=1 << 12)
def _kept_under(heading: str) -> _Keep | None:
    """Return what is kept of an appendix; None if this heading starts none."""
    name = name_key(_NOT_NAME.sub("", heading))
    if len(name) > _LONGEST_HEADING or not _APPENDIX.fullmatch(name):
        return None
    return "nothing" if _ONLY_POINTERS.fullmatch(name) else "prose"
