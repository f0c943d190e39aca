"""Links to pages, files, categories, other languages and the web."""

import re
from functools import partial

from hanvec.io.jit import kernel
from hanvec.sources.wikitext.scanning import Text, copy, find, is_at, put, scan
from hanvec.sources.wikitext.sentinels import GAP, WALL, Placeholders, unnest

_FILES = "file image 文件 档案 檔案 图像 圖像 图片 圖片"
# Namespaces and sister projects. A link to them shows in the text, and we leave out the prefix.
_PREFIXES = """media special talk user wikipedia wp project template t help h portal p draft module mediawiki
    媒体 媒體 特殊 讨论 討論 用户 用戶 使用者 维基百科 維基百科 模板 帮助 幫助 說明 主题 主題 草稿 模块 模組
    w wikt wiktionary s wikisource q wikiquote b wikibooks n wikinews v wikiversity voy wikivoyage c commons
    m meta mw d wikidata species wikispecies zh zh-cn zh-tw"""
# A pattern would not do: "Re:" and "CSI:" start titles.
_LANGUAGES = """aa ab ace ady af ak als alt am ami an ang anp ar arc ary arz as ast atj av avk awa ay az azb
    ba ban bar bat-smg bcl be be-tarask be-x-old bg bh bi bjn blk bm bn bo bpy br bs bug bxr ca cbk-zam cdo ce
    ceb ch cho chr chy ckb co cr crh cs csb cu cv cy da dag de din diq dsb dty dv dz ee el eml en eo es et eu
    ext fa ff fi fiu-vro fj fo fr frp frr fur fy ga gag gan gcr gd gl glk gn gom gor got gu guw gv ha hak haw
    he hi hif ho hr hsb ht hu hy hyw hz ia id ie ig ii ik ilo inh io is it iu ja jam jbo jv ka kaa kab kbd kbp
    kcg kg ki kj kk kl km kn ko koi kr krc ks ksh ku kv kw ky la lad lb lbe lez lfn lg li lij lld lmo ln lo
    lrc lt ltg lv lzh mad mai map-bms mdf mg mh mhr mi min minnan mk ml mn mni mnw mo mr mrj ms mt mus mwl my
    myv mzn na nah nan nap nb nds nds-nl ne new ng nia nl nn no nov nqo nrm nso nv ny oc olo om or os pa pag
    pam pap pcd pcm pdc pfl pi pih pl pms pnb pnt ps pt pwn qu rm rmy rn ro roa-rup roa-tara ru rue rw sa sah
    sat sc scn sco sd se sg sh shi shn si simple sk skr sl sm smn sn so sq sr srn ss st stq su sv sw szl szy
    ta tay tcy te tet tg th ti tk tl tn to tpi tr trv ts tt tum tw ty tyv udm ug uk ur uz ve vec vep vi vls vo
    wa war wo wuu xal xh xmf yi yo yue za zea zh-classical zh-min-nan zh-yue zu"""
FILES = frozenset(_FILES.split())
LANGUAGES = frozenset(_LANGUAGES.split())
# Links that the page shows in its margins.
ASIDE = LANGUAGES | {"category", "cat", "分类", "分類"}
KNOWN = FILES | ASIDE | frozenset(_PREFIXES.split())

_BLANK = " \t\n" + GAP
_FRAME = "(?:thumb(?:nail)?|(?:en)?framed?|缩略图|縮略圖|缩图|縮圖|有框)"
_FRAMED = re.compile(rf"\|[{_BLANK}]*+{_FRAME}(?:=|[{_BLANK}]*+(?![^|]))", re.IGNORECASE)
# To try a word in any case is slow, so the lookahead spares a Chinese caption the English ones.
_OPTION = re.compile(
    r"""(?=[a-z])(?:
        (?:thumb(?:nail)?|(?:en)?framed?)(?:=|\Z)
        |(?:left|right|cent(?:er|re)|none|frameless|border|baseline|sub|sup(?:er)?|(?:text-)?(?:top|bottom)
            |middle|loop|muted|(?:upright|page)[ =]?[\d.]*)\Z
        |(?:alt|link|class|lang|upright|page|thumbtime|start|end|lossy)\s*=)
    |\d*+(?:x\d++)?\s*+(?:px|像素)+\Z
    |(?:缩略图|縮略圖|缩图|縮圖|有框)(?:=|\Z)
    |(?:左|右|右上[ =]?[\d.]*|[无無]框?|[居置]中|[边邊]框|基[线線]|子|超|[上下]標|(?:文字)?[顶底]部|中间
        |(?:垂直|文字)置[頂中底])\Z
    |(?:替代(?:文[本字])?|链接|連結|页数|頁|类|類別|语言|語言)\s*=""",
    re.IGNORECASE | re.VERBOSE,
)
_FILE_PREFIX = rf"[ _\u200e]*+(?i:{'|'.join(_FILES.split())})[ _\u200e]*+:"
_FILE = re.compile(r"\[\[" + _FILE_PREFIX)
# A file with no bracket among its options, nor just before it.
_PLAIN_FILE = re.compile(rf"\[\[(?<!\[\[\[){_FILE_PREFIX}[^\[\]|]*+\|?([^\[\]]*+)\]\]")
_CATEGORY = re.compile(r"\[\[(?:Category|分类|分類):[^\[\]\n<>]*+\]\]")
# Of three "[", the last two open.
_OPENING = re.compile(r"\[\[(?!\[)")
_NO_TITLE = re.compile(rf"[\n\[\]<>{WALL}\x04]")
_QUALIFIER = re.compile(r"[(（][^()（）]*+[)）]\Z|,.*")
_EXTERNAL = re.compile(
    r"\[(?!\[|File:)(?:(?:https?:|s?ftps?:|ircs?:|git:|svn:|ssh:|gopher:|telnet:|nntp:|mms:)?//"
    rf"|mailto:|news:|tel:|urn:|geo:|magnet:)[^\s\[\]<>\"{WALL}]*+[^\S\n]*+"
    r"((?>(?:[^\[\]\n]++|\[[^\[\]\n]*+\])*))\]",
    re.IGNORECASE,
)
# MediaWiki lets an address run on into the Chinese after it. That is the sentence, so we stop there.
_ADDRESS = re.compile(r"(?:https?|ftp)://[!#-;=?-Z\\^-z~]*[\w/=#&%+~-]", re.ASCII)


def resolve_links(text: str) -> str:
    """Leave each link's label in its place. Captions move to the end, so that they split no sentence."""
    text = _label_external(_CATEGORY.sub(GAP, scan(text, _plain_links)))
    placeholders, captions = Placeholders(), list[str]()
    parts = _PLAIN_FILE.split(text)
    # The captions keep their order only if all files are read in one way.
    if not _FILE.search(rest := GAP.join(parts[::2])):
        text, captions = rest, list(filter(None, map(_caption, parts[1::2])))
    if "[" in text or "]" in text:
        text = unnest(text, _OPENING, "]]", partial(_shown, captions), placeholders)
    text = _label_external(placeholders.restore(f"\n\n{WALL}".join([text, *captions])))
    return _ADDRESS.sub(GAP + " ", text) if "/" in text else text


@kernel
def _plain_links(text: Text, out: Text) -> None:
    """Resolve the links with no prefix and nothing nested, which are nine in ten."""
    place = 0
    while place < len(text):
        start, place = place, find(text, place, "[") + 1
        copy(out, text[start:place])
        if is_at(text, place, "[") and not is_at(text, place + 1, "|"):
            label, end = place + 1, find(text, place + 1, "[]|:\n")
            if is_at(text, end, "|"):
                label, end = end + 1, find(text, end, "[]")
            if label < end and is_at(text, end, "]") and is_at(text, end + 1, "]"):
                out[out[0]] = ord(WALL)
                copy(out, text[label:end])
                put(out, ord(WALL))
                place = end + 2


def _label_external(text: str) -> str:
    if "[" not in text:
        return text
    return _EXTERNAL.sub(lambda link: WALL + link[1] + WALL if link[1] else GAP, text)


def _shown(captions: list[str], link: str) -> str:
    target, piped, label = link.partition("|")
    prefix, colon, _ = target.partition(":")
    namespace = prefix.strip(" _\u200e").lower() if colon else ""
    if namespace in FILES:
        captions.extend(filter(None, [_caption(label)]))
        return GAP
    if _NO_TITLE.search(target.rstrip()):
        return link
    if namespace in ASIDE:
        return GAP
    if not label:
        label = target.strip().removeprefix(":")
        for _ in range(3):  # as in [[:w:en:Category:Lakes]]
            prefix, colon, title = label.partition(":")
            label = title if colon and prefix.strip().lower() in KNOWN else label
        if piped:
            label = _QUALIFIER.sub("", label).strip()
    return WALL + label + WALL


def _caption(options: str) -> str:
    """Return a file's caption, if it has one: the last part that is no option.

    Without a frame it is a tooltip.
    """
    if _FRAMED.search("|" + options):
        for written in reversed(options.split("|")):
            part = written.strip(_BLANK)
            if part and not _OPTION.match(part):
                return part
    return ""
