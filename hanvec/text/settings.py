"""How text becomes tokens."""

from typing import Literal

from pydantic import Field

from hanvec.settings import Encoding, Settings


class ConvertSettings(Settings):
    engine: Literal["zhconv", "opencc", "none"] = Field(
        "zhconv", description="Whose tables turn Traditional into Simplified; none leaves the text as it is."
    )
    locale: Literal["zh-hans", "zh-cn"] = Field(
        "zh-hans", description="zh-hans changes characters only; zh-cn also changes regional words."
    )


class SegmentSettings(Settings):
    engine: Literal["rjieba", "jieba"] = Field(
        "rjieba", description="jieba's algorithm in Rust, or the much slower Python original."
    )
    hmm: bool = Field(True, description="Guess words that are in no dictionary, such as people's names.")
    dictionary: str | None = Field(
        None, description="A file of terms, one a line, that become tokens and survive every filter."
    )
    terms: Literal["compete", "force"] = Field(
        "compete",
        description="With compete, the segmenter weighs each Chinese term against its own words. "
        "With force, every match is cut out first, even across two ordinary words.",
    )
    encoding: Encoding | None = Field(None, description="The dictionary's encoding, if detection is wrong.")


class FilterSettings(Settings):
    keep: Literal["chinese", "han", "basic", "words", "all"] = Field(
        "chinese",
        description="Keep every word of Chinese text, such as 医生, B超 and CT (chinese), only words of Han "
        "characters (han) or of U+4E00 to U+9FA5 (basic), also all foreign text in Latin letters (words), "
        "or that and numbers too (all).",
    )
    stopwords: str | None = Field(None, description="A file of words to drop.")
    encoding: Encoding | None = Field(
        None, description="The stop-word file's encoding, if detection is wrong."
    )


class TextSettings(Settings):
    convert: ConvertSettings = ConvertSettings()
    segment: SegmentSettings = SegmentSettings()
    filter: FilterSettings = FilterSettings()
