"""Countries' names in Chinese, from Unicode's CLDR through Babel."""

import re
from functools import cache

from hanvec.sources.wikitext.arguments import Arguments
from hanvec.sources.wikitext.names import pairs

# The codes of the Olympics and of football, where they are not ISO's.
_SPORTS = pairs("""
    ALG DZ ANG AO ARU AW BAH BS BAN BD BAR BB BER BM BHU BT BIZ BZ BOT BW BRU BN BUL BG BUR BF CAM KH CAY KY
    CGO CG CHA TD CHI CL CRC CR CRO HR DEN DK EQG GQ ESA SV FIJ FJ GAM GM GBS GW GEQ GQ GER DE GRE GR GRN GD
    GUA GT GUI GN HAI HT HON HN INA ID IRI IR ISV VI IVB VG KOS XK KSA SA KUW KW LAT LV LBA LY LES LS LIB LB
    MAD MG MAS MY MAW MW MGL MN MON MC MRI MU MTN MR MYA MM NCA NI NED NL NEP NP NGR NG NIG NE OMA OM PAR PY
    PHI PH PLE PS POR PT PUR PR ROK KR ROM RO RSA ZA SAM WS SEY SC SIN SG SKN KN SLO SI SOL SB SPA ES SRI LK
    SUD SD SUI CH TAH PF TAN TZ TGA TO TOG TG TRI TT UAE AE URU UY VAN VU VIE VN VIN VC ZAM ZM ZIM ZW
    UK GB""")
# What CLDR lacks, and the places that it calls by a longer name than sentences do.
_OTHERS = pairs("""
    PRC 中华人民共和国 ROC 中华民国 CHNML 中国大陆 CNML 中国大陆 TPE 中华台北 QING 清朝
    HK 香港 MO 澳门 PS 巴勒斯坦
    ENG 英格兰 SCO 苏格兰 WAL 威尔士 NIR 北爱尔兰 URS 苏联 USSR 苏联 SUN 苏联 YUG 南斯拉夫
    SCG 塞尔维亚和黑山 TCH 捷克斯洛伐克 CSK 捷克斯洛伐克 GDR 东德 DDR 东德 FRG 西德 ZAR 扎伊尔
    ANT 荷属安的列斯 AHO 荷属安的列斯""")
# A template's name may add the year of an older flag. Other names of two letters are not countries.
_TEMPLATE = re.compile(r"([A-Z]{3,5}|UK|US|HK|EU|UN)(?:[- ]?\d{4})?")


def country_template(name: str) -> str | None:
    """Return what a template such as {{JPN}} shows.

    Its name must be in capitals, since {{jpn}} marks a language.
    """
    if code := _TEMPLATE.fullmatch(name):
        return _names().get(code[1])
    return None


def flagged_country(arguments: Arguments) -> str:
    """Return the country that {{flag|MLT}} and its like name, by code, in English or in Chinese."""
    name = arguments.get("name") or arguments.get("1", "")
    if name.isascii():
        return _names().get(name.upper(), name)
    return name


@cache
def _names() -> dict[str, str]:
    """Return Chinese names by code and by English name, both in capitals."""
    from babel import Locale
    from babel.core import get_global

    names = {code: name for code, name in Locale("zh").territories.items() if code.isalpha()} | _OTHERS
    codes = {name.upper(): code for code, name in Locale("en").territories.items()}
    for alias, countries in get_global("territory_aliases").items():
        if len(alias) == 3 and alias.isalpha() and len(countries) == 1:
            codes[alias] = countries[0]
    aliases = {alias: names[code] for alias, code in (codes | _SPORTS).items() if code in names}
    return aliases | names
