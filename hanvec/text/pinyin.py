"""Recognise a word's pronunciation, which the dictionaries of input methods write beside it."""

import re
import unicodedata

_INITIALS = ["", *"bpmfdtnlgkhjqxrzcsyw", "zh", "ch", "sh"]
_FINALS = (
    "a ai an ang ao e ei en eng er o ong ou i ia ian iang iao ie in ing iong iu "
    "u ua uai uan uang ue ui un uo v ve"
)
# A few of these do not exist, which does no harm: the number of syllables must fit too.
_SYLLABLES = {initial + final for initial in _INITIALS for final in _FINALS.split()}
# Tones, as marks or digits, and whatever stands between syllables.
_NOT_LETTERS = re.compile(r"[\u0300-\u036f\s'’|()\[\]（）:-]|(?<=[a-z:\u0308])[0-5]")


def is_pinyin(text: str, syllables: int) -> bool:
    """Return whether the text is exactly so many syllables, with or without tones and spaces."""
    rests = {_NOT_LETTERS.sub("", unicodedata.normalize("NFD", text.lower()))}
    for _ in range(syllables):
        rests = {rest[size:] for rest in rests for size in range(1, 7) if rest[:size] in _SYLLABLES}
    return "" in rests
