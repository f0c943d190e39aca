"""The templates whose words are kept.

To keep one more, add its name, in lower case and Simplified characters, to a row of `TEMPLATES`, or add a
row. A row's value is a function of the arguments, or a pattern as `arguments.py` describes.
"""

import re

from hanvec.sources.wikitext.arguments import Arguments, Show, positional
from hanvec.sources.wikitext.countries import flagged_country
from hanvec.sources.wikitext.names import by_name, pairs
from hanvec.sources.wikitext.quantities import age, coordinates, date, measure
from hanvec.sources.wikitext.sentinels import BREAK, PROTECT, RELEASE

_REGIONS = ("cn", "hans", "sg", "my", "tw", "hant", "hk", "mo")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]+)*")
_CAPTION = re.compile("[\u4e00-\u9fff]{4}")
_FILE = re.compile(r"\.[a-zA-Z]{3,4}\Z")
_WORDS = re.compile("(?![年月日])[\u4e00-\u9fff]")


def _interlanguage(arguments: Arguments) -> str:
    """Return the title that {{ill}} shows.

    Its older form has the language first, and the titles in either order.
    """
    titles = positional(arguments)
    if titles and _LANGUAGE.fullmatch(titles[0]):
        titles = sorted(titles[1:3], key=str.isascii)
    return arguments.get("lt") or "".join(titles[:1])


def _regional_word(arguments: Arguments) -> str:
    """Return the mainland's word for a thing.

    A region may name another whose word it shares, as in `cn=tw`.
    """
    words = {key.removeprefix("zh-"): word for key, word in arguments.items() if word}
    word = next((words[region] for region in _REGIONS if region in words), "")
    for _ in _REGIONS:
        if word.removeprefix("zh-") not in _REGIONS:
            return word or arguments.get("1", "")
        word = words.get(word.removeprefix("zh-"), "")
    return ""


def _page_rules(arguments: Arguments) -> str:
    """Return the rules of {{NoteTA}} as conversion blocks.

    Its shared groups, `G1=IT`, are not in the articles.
    """
    rules = (rule for key, rule in arguments.items() if key.isdecimal() and rule)
    return "".join("-{H|" + " ".join(rule.split()) + "}-" for rule in rules)


def _line(arguments: Arguments) -> str:
    """Return the name of a railway line, which the second argument gives, often by its number alone."""
    line = arguments.get("2", "")
    if line.isdecimal():
        return line + "号线"
    return line


def _queried(arguments: Arguments) -> str:
    """Return the words in doubt that a tag such as "citation needed" may wrap. Most give only a date."""
    text = arguments.get("text") or arguments.get("1", "")
    return text if _WORDS.search(text) else ""


def _captions(arguments: Arguments) -> str:
    """Return the captions of a template of pictures: its arguments that are words, and no file."""
    texts = (text for key, text in arguments.items() if not key.startswith(("alt", "link")))
    return _block(BREAK.join(text for text in texts if _CAPTION.search(text) and not _FILE.search(text)))


def _block(pattern: str) -> str:
    return BREAK + pattern + BREAK


_LIFE = "{1|b1}{2|b2}－{3|d1}{4|d2}"

TEMPLATES: dict[str, str | Show] = by_name(
    {
        # Foreign words
        "lang, langx, rtl-lang, script, lang2, langr, langwithname2": "{2|text}",
        "transl, transliteration, langwithname": "{3|2}",
        "nihongo, nihongo2, nihongo3, 日语": "{1}[（{2}）]",
        "jpn, j, lj, ko, kor, korean, vie, vien": "{1|j|k|hanja|hangul|v|q}",
        "zh, cjkv, mong, mongol, manchu, bo, ug": "{s|c|t|1|m|u|p}",
        "ipa, ipa2, unicode, polytonic, nastaliq, pinyin, music, mongolunicode, manchusibeunicode, "
        "bo-textonly, iast, unichar": "{1}",
        "audio, audio-nohelp, audio-ipa, 读音": "{2}",
        # Links, most of them to articles that only another Wikipedia has
        "le, ld, lk, ilh, internal link helper, interlanguage link helper": "{3|d|1|2}",
        "tsl, translink": "{4|3|2}",
        "ill, ill2, illm, interlanguage link, interlanguage link multi, 仮リンク": _interlanguage,
        "ill-wd, link-wd, wikidatalink, link-wikidata": "{3|1}",
        "w, wl, pslink, pl2, nowraplink, 维基链接, wikt, url, section link, slink": "{2|1}",
        "linktext": "{*}",
        "harvtxt, harvcoltxt": "{1}[（{2}）]",
        # Stations, lines, ships and countries
        "站, 车站, stn, station, stnlnk, rws": "{1}",
        "stl, station link, 站名, 车站链接, 车站连结, 地铁站": "{2|1}",
        "lnl, line link, 线路链接, 路线连结": _line,
        "uss, hms, sms, ss, mv": "[{1}号]",
        "ship, warship": "[{2}号]",
        "flag, flagu, flagc, flagcountry, flaglink, flagteam, flaglist, flag+link, flagioc, flagioc2, "
        "flagiocteam, flagioc2team, fb, fb-rt, fbw, fbw-rt, bk, bkw, vb, vbw, bb, ru7, cr, ih, "
        "country, 国家, 国旗": flagged_country,
        "fbu, fbwu, bku": lambda arguments: flagged_country({"1": arguments.get("2", "")}),
        "flagathlete, flagmedalist, flagiocathlete, flagiocmedalist, flagioc2athlete": "{1}",
        # Dates and quantities
        "bd, 生卒": _LIFE,
        "birth date, birth date and age, death date, death date and age, bda, dda, birthdate, deathdate, "
        "start date, start date and age, end date, end date and age, film date, date, dts, chinese date, "
        "出生日期, 逝世日期": date,
        "birth year and age, death year and age, ly, 年": "{1}年",
        "as of, asof, 截至": lambda arguments: "截至" + date(arguments),
        "age, age in years, 年龄": age,
        "circa, c.": "约{1}",
        "bc, bce": "公元前{1}年",
        "convert, cvt, 单位换算, 单位转换": measure,
        "coord, 坐标, 座标": coordinates,
        "val": "{1}[±{2}][×10^{e}]{u|ul}",
        "e": "×10^{1}",
        "frac, sfrac, fraction": "{1}[/{2}][/{3}]",
        "nts, formatnum, formatprice, number table sorting, commas, rnd, round, railgauge": "{1}",
        "us$, usd, 美元": "{1}美元",
        "rmb, cny, 人民币": "{1}元",
        "nt$, ntd, twd, 新台币": "新台币{1}元",
        "hk$, hkd, 港币": "{1}港元",
        "jpy, 日元, 日圆": "{1}日元",
        "eur, €": "{1}欧元",
        "gbp, £": "{1}英镑",
        "isbn": "ISBN {1}",
        # Formulas
        "chem, chem2, ce, 化学式, 分子式, 反应式, 化学方程式, 化学反应式": "{*}",
        "sqrt, radic": "√{1}",
        "nuclide, simplenuclide, 核素": "{1}[-{2}]",
        # Wrappers that only change how text looks
        "nowrap, nobr, nobreak, 不换行, small, smaller, big, larger, large, huge, sup, sub, su, "
        "b, i, u, s, em, strong, bold, italic, nobold, noitalic, underline, strike, strikethrough, del, "
        "smallcaps, sc, mono, code, tt, kbd, var, mvar, math, serif, sans-serif, overline, highlight, mark, "
        "red, blue, green, gray, grey, orange, purple, 小字, 大字, 强调, 楷体, kai, 黑幕, 下划线, "
        "abbr, tooltip, ruby, ruby-zh, ruby-ja, ruby-py, rubyh, 注音, 僻字, 罕见字, 缺字, "
        "专名, 专名号, propernoun, 着重号, 著重号, 示亡号, departed, snamei, sname, 学名, "
        "visible anchor, vanchor, key press, forceconvert, "
        "citation needed span, cn-span, 来源请求2, fact2, yes, no, partial, won, nom, n/a": "{1|text}",
        "color, colour, fg, bgcolor, background color, font-size, sort, 颜色, legend, 图例": "{2|text}",
        "font color, fontcolor, font colour, coloredlink, colors": "{3|2|text}",
        "resize, font, fontsize": "{text|2|1}",
        "citation needed, cn, fact, 来源请求, 请求来源, who, which, when, where, 谁, 哪个, 何时, 哪里, "
        "verify source, 查证请求, or, 原创研究": _queried,
        # The mainland writes 《》 around a title even where Taiwan writes 〈〉.
        "书名, 书名号, 篇名, 篇名号, 单书名号, 双书名号, 单双书名号转换": "《{1}》",
        "《, 〈": "《[{1}》]",
        "q, 引号": "“{1}”",
        # Conversion between scripts and regions
        "地区用词, 地区用词2, 地区用词3, 地区用语": _regional_word,
        "noteta, ta, tanote, noteat, notea, 全文字词转换, 字词转换": _page_rules,
        "noconvert, 不转换": PROTECT + "{1|text}" + RELEASE,
        # Quotations, boxes and lists
        "quote, quote2, cquote, cquote2, rquote2, blockquote, bquote, quotation, quote box, quotebox, "
        "quote frame, poem quote, poemquote, pull quote, centered pull quote, gquote, epigraph, 引文, 引用, "
        "引述, center, centre, 居中, left, right, indent block, block indent, side box, text box, textbox, "
        "box, divbox, notice, 文本框, 文字框": _block("{text|quote|quotetext|content|1}"),
        "rquote, unsolved, 未解决, 未解决的问题": _block("{2|text|quote}"),
        "math theorem, theorem, 定理, math proof, proof, 证明": _block("{math_statement|proof|2|1}"),
        "episode list, japanese episode list, 剧集列表, graphic novel list": _block("{ShortSummary|Summary}"),
        "image, file2, multiple image, double image, triple image, wide image, panorama, 多图": _captions,
        "columns-list, collist, div col list, hidden, hide, hideh, collapse, 隐藏, 折叠": "\n{content|2|1}\n",
        "plainlist, plain list, flatlist, flat list": "\n{1}\n",
        "ubl, unbulleted list, bulleted list, ordered list, collapsible list, hlist, cslist": "{*、}",
        # Lists of footnotes. They show nothing themselves, but the notes that they define must be read.
        "notelist, notelist-ua, notelist-lr, noteslist, notefoot, 备注表, 注释表": lambda arguments: "",
    }
)
# Names that mean something else in capitals. These are tried first.
CAPITALS: dict[str, str | Show] = {"BD": f"（{_LIFE}）"}
# Families of names, as regular expressions. `TEMPLATES` is tried first.
FAMILIES: list[tuple[str, str | Show]] = [
    (r"lang-[a-z-]+|zh-[a-z]+", "{1|text|s|c|t}"),
    (r"script/[a-z]+", "{1}"),
    (r"ipac?-[a-z-]+", "[&#91;{1}&#93;]"),
    (r"link-[a-z-]+|[a-z]{2}-link|(internal link helper|ilh)/[a-z-]+", "{3|d|1|2}"),
]
# Footnotes. Their text becomes a paragraph at the end of the page.
NOTES = by_name(
    {"efn, efn-ua, efn-lr, efn-la, efn-ur, efn-lg, notetag, refn, 注, 备注, 注释": "{1|text|content|note}"}
)
# Templates that stand for a fixed text.
SIGNS = by_name(
    {
        **pairs("! | !! || !- |- (! {| !) |} = &#61; ( &#123; ) &#125; !( &#91; )! &#93; ' &#39; 's &#39;s"),
        **pairs("pipe &#124; colon &#58; ndash,snd,spnd,–,dash – mdash,— — times × pi π 》,〉 》"),
        **pairs("co2 CO2 h2o H2O o2 O2 h2 H2 n2 N2 ch4 CH4 so2 SO2 nh3 NH3 nox NOx"),
        "·, ·w, .w, dot, middot, •, •w, bull, \\, *": "·",
        "nbsp, sp, space, spaces, thinsp, 0, 全角空格": " ",
        "-, clear, clr, clearleft, clearright, clear left, clear right, br, break, hr, pb": BREAK,
    }
)
