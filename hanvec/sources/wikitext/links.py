"""Links to pages, files, categories, other languages and the web."""

import re
from functools import partial

from hanvec.sources.wikitext.sentinels import GAP, WALL, Brackets, Placeholders

_FILES = "file image 文件 档案 檔案 图像 圖像 图片 圖片"
_CATEGORIES = "category cat 分类 分類"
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
ASIDE = LANGUAGES | frozenset(_CATEGORIES.split())
KNOWN = FILES | ASIDE | frozenset(_PREFIXES.split())

_FRAMED = re.compile(r"(?:thumb(?:nail)?|(?:en)?framed?|缩略图|縮略圖|缩图|縮圖|有框)(?:=|\Z)", re.IGNORECASE)
_OPTION = re.compile(
    r"""(?:left|right|cent(?:er|re)|none|frameless|border|baseline|sub|sup(?:er)?|(?:text-)?(?:top|bottom)
        |middle|loop|muted|(?:upright|page|右上)[ =]?[\d.]*|\d*+(?:x\d++)?\s*+(?:px|像素)+
        |左|右|[无無]框?|[居置]中|[边邊]框|基[线線]|子|超|[上下]標|(?:文字)?[顶底]部|中间|(?:垂直|文字)置[頂中底])\Z
    |(?:alt|link|class|lang|upright|page|thumbtime|start|end|lossy
        |替代(?:文[本字])?|链接|連結|页数|頁|类|類別|语言|語言)\s*=""",
    re.IGNORECASE | re.VERBOSE,
)
# Nine links in ten are plain ones or categories, with nothing nested, and need no call back into Python.
_PLAIN = re.compile(r"\[\[(?:[^\[\]|:\n]++\||(?=[^\[\]|:\n]++\]))([^\[\]]++)\]\]")
_CATEGORY = re.compile(r"\[\[(?:Category|分类|分類):[^\[\]\n<>]*+\]\]")
_BRACKETS = Brackets("[[", "]]")
_NO_TITLE = re.compile(rf"[\n\[\]<>{WALL}\x04]")
_QUALIFIER = re.compile(r"[(（][^()（）]*+[)）]\Z|,.*")
_EXTERNAL = re.compile(
    r"\[(?:(?:https?:|s?ftps?:|ircs?:|git:|svn:|ssh:|gopher:|telnet:|nntp:|mms:)?//"
    rf"|mailto:|news:|tel:|urn:|geo:|magnet:)[^\s\[\]<>\"{WALL}]*+[^\S\n]*+"
    r"((?:[^\[\]\n]++|\[[^\[\]\n]*+\])*+)\]",
    re.IGNORECASE,
)
# MediaWiki lets an address run on into the Chinese after it. That is the sentence, so we stop there.
_ADDRESS = re.compile(r"(?:https?|ftp)://[!#-;=?-Z\\^-z~]*[\w/=#&%+~-]", re.ASCII)


def resolve_links(text: str) -> str:
    """Leave each link's label in its place. Captions move to the end, so that they split no sentence."""
    text = _label_external(_CATEGORY.sub(GAP, WALL.join(_PLAIN.split(text))))
    if "[" in text or "]" in text:
        placeholders = Placeholders()
        captions: list[str] = []
        text = _BRACKETS.unnest(text, partial(_shown, captions), placeholders)
        text = _label_external(placeholders.restore(f"\n\n{WALL}".join([text, *captions])))
    return _ADDRESS.sub(GAP + " ", text) if "://" in text else text


def _label_external(text: str) -> str:
    if "[" not in text:
        return text
    return _EXTERNAL.sub(lambda link: WALL + link[1] + WALL if link[1] else GAP, text)


def _shown(captions: list[str], link: str) -> str:
    target, piped, label = link.partition("|")
    prefix, colon, _ = target.partition(":")
    namespace = prefix.strip(" _\u200e").lower() if colon else ""
    if namespace in FILES:
        captions.extend(_caption(label))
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


def _caption(options: str) -> list[str]:
    """Return a file's caption, if it has one: the last part that is no option.

    Without a frame it is a tooltip.
    """
    parts = [part.strip(" \t\n" + GAP) for part in options.split("|")]
    if any(map(_FRAMED.match, parts)):
        for part in reversed(parts):
            if part and not _FRAMED.match(part) and not _OPTION.match(part):
                return [part]
    return []
