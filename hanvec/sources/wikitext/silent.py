"""The templates that are left out on purpose, and take no word from the sentence around them.

Names are in lower case and Simplified characters. A template that is neither here nor in `inline.py` is
unknown: it breaks its sentence, and the funnel names it.
"""

import re

_SOURCES = """r, rp, rr, ref, note, cref, cnote, fn, fnb, gr, doi, pmid, issn, oclc, arxiv, bibcode, jstor,
    wayback, webarchive, webcite, archive.is, dead link, dl, cbignore, subscription required, open access,
    in lang, eng, fra, deu, rus, spa, ita, pdf, pdflink, source-attribution, pd-notice,
    失效链接, 死链, 参, 参考, 参考文献, 参考资料, 参考列表, 脚注"""
_NAVIGATION = """main, main article, main list, see, see also, seealso, also, further, further information,
    details, about, for, distinguish, distinguish2, not, dablink, hatnote, selfref, this, catnav, cat main,
    disambig, disambiguation, dab, hndis, geodis, authority control, normdaten, taxonbar, dmoz, official,
    official website, toc, tocright, tocleft, anchor, anchors,
    主条目, 参见, 参看, 另见, 详见, 关于, 消歧义, 不是, 其他用法, 各地中文名, 简繁重定向, 规范控制,
    官方网站"""
_UPKEEP = """unreferenced, unref, no footnotes, more footnotes, more citations needed, notability, orphan,
    update, wikify, copyedit, npov, pov, advert, fansite, disputed, dubious, clarify, vague, specify, why,
    how, what, by whom, according to whom, failed verification, better source, unreliable source?, dn, sic,
    page needed, full citation needed, multiple issues, rough translation, translating, current, inuse,
    ambox, mbox, delete, d, afd, vfd, copyvio, good article, featured article, featured list,
    多个问题, 扩充, 需要解释, 需要更新, 页码请求, 需要消歧义, 可疑, 为何, 如何, 原文如此, 与来源不符,
    查证失败, 不可靠来源, 需要更好来源, 需要完整来源, 优良条目, 典范条目"""
_LAYOUT = """div col, div col end, cols, colbegin, colend, top, mid, bottom, end, hidden begin, hidden end,
    hidef, collapse top, collapse bottom, italic title, lowercase, ntsh, hs, zwsp, zwj, wbr, shy, rint, rcb,
    ric, color box, colorbox, increase, decrease, steady, kia, †, dagger, 斜体标题, 小写标题"""
_NAMES = {name.strip() for names in (_SOURCES, _NAVIGATION, _UPKEEP, _LAYOUT) for name in names.split(",")}

_BEGINNINGS = re.compile(
    "cite|citation|ref(?:list|begin|end|tag|foot|gt|improve|[ -]|[hf]$)|sfn|harv|imdb|youtube|twitter"
    "|other ?(?:uses|people|places)|redirect|portal|commons|sister|wiktionary|wiki(?!data)|s-|succession"
    "|expand|expert|cleanup|merge|blp|pp-|use [dm]|col-|flagicon|flagdeco"
)
# Boxes of facts and of links.
_PARTS = re.compile("(?:info|taxo|species|chem|drug|geo|star|nav|weather |campaign)box|sidebar|信息框|资讯框")
_ENDINGS = ("stub", "小作品", "小条目", "icon", "导航", "footer")


def is_silent(name: str) -> bool:
    return name in _NAMES or name.endswith(_ENDINGS) or bool(_BEGINNINGS.match(name) or _PARTS.search(name))
