"""Templates that show a date, a measure or a position."""

from hanvec.sources.wikitext.arguments import Arguments, positional
from hanvec.sources.wikitext.names import pairs

_UNITS = pairs("""
    km 公里 m 米 cm 厘米 mm 毫米 um 微米 nm 纳米 mi 英里 nmi 海里 yd 码 ft 英尺 in 英寸 ly 光年 AU 天文单位
    km2 平方公里 sqkm 平方公里 m2 平方米 sqm 平方米 ha 公顷 acre 英亩 sqmi 平方英里 mi2 平方英里 sqft 平方英尺
    km3 立方公里 m3 立方米 cuft 立方英尺 L 升 l 升 ml 毫升 USgal 加仑 t 吨 MT 吨 LT 长吨 ST 短吨 kg 公斤 g 克
    mg 毫克 lb 磅 oz 盎司 km/h 公里每小时 kph 公里每小时 mph 英里每小时 m/s 米每秒 m3/s 立方米每秒 kn 节
    C 摄氏度 °C 摄氏度 F 华氏度 °F 华氏度 K 开尔文 W 瓦 kW 千瓦 MW 兆瓦 hp 马力 shp 轴马力 PS 马力
    hPa 百帕 kPa 千帕 mbar 毫巴 kN 千牛""")
_RANGES = pairs("to 至 to(-) 至 - 至 – 至 and 和 and(-) 和 or 或 by × x × × × +/- ± ± ±")
_HEMISPHERES = pairs("N 北纬 S 南纬 E 东经 W 西经")


def measure(arguments: Arguments) -> str:
    """Return the value or range of {{convert}} as it is written, with its unit in Chinese."""
    shown: list[str] = []
    kinds: list[str] = []
    for part in positional(arguments):
        kind = _kind(part)
        # A unit that follows no number is the one to convert to.
        if kinds and "number" not in (kind, kinds[-1]):
            break
        shown.append(_RANGES.get(part) or _UNITS.get(part, part))
        kinds.append(kind)
    # A number after the last unit is the precision; "6|ft|2|in" has another unit after it.
    if len(kinds) > 2 and kinds[-2:] == ["unit", "number"]:
        shown.pop()
    return "".join(shown)


def _kind(part: str) -> str:
    if part in _RANGES:
        return "range"
    if part in _UNITS or part[0].isalpha():
        return "unit"
    return "number"


def date(arguments: Arguments) -> str:
    """Return a date from its year, month and day, of which the last may be left out."""
    parts = positional(arguments)[:3]
    if len(parts) == 1 and parts[0].replace("-", "").isdecimal():
        parts = parts[0].split("-")
    if not all(map(str.isdecimal, parts)):
        return arguments.get("1", "")
    return "".join(part.lstrip("0") + unit for part, unit in zip(parts, "年月日", strict=False))


def age(arguments: Arguments) -> str | None:
    """Return the whole years between two dates. With one date the answer depends on the day of reading."""
    parts = positional(arguments)
    if len(parts) != 6 or not all(part.isdecimal() and len(part) < 5 for part in parts):
        return None
    born, then = list(map(int, parts[:3])), list(map(int, parts[3:]))
    return str(then[0] - born[0] - (then[1:] < born[1:]))


def coordinates(arguments: Arguments) -> str:
    """Return a position as latitude and longitude; nothing if it is shown only beside the page's title."""
    if arguments.get("display") in ("title", "t"):
        return ""
    parts = [part for part in positional(arguments)[:8] if ":" not in part]
    shown: list[str] = []
    numbers: list[str] = []
    for part in parts:
        if part.upper() in _HEMISPHERES:
            angle = "".join(number + unit for number, unit in zip(numbers, "°′″", strict=False))
            shown.append(_HEMISPHERES[part.upper()] + angle)
            numbers = []
        else:
            numbers.append(part)
    return " ".join(shown or [number + "°" for number in numbers])
