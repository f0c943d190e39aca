"""Recognise a word's pronunciation, which the dictionaries of input methods write beside it."""

import re
import unicodedata

_INITIALS = ["", *"bpmfdtnlgkhjqxrzcsyw", "zh", "ch", "sh"]
_FINALS = ["a", "ai", "an", "ang", "ao", "e", "ei", "en", "eng", "er", "o", "ong", "ou"]
_FINALS += ["i", "ia", "ian", "iang", "iao", "ie", "in", "ing", "iong", "iu"]
_FINALS += ["u", "ua", "uai", "uan", "uang", "ue", "ui", "un", "uo", "v", "ve"]
# A few of these do not exist, which does no harm: the number of syllables must fit too.
_SYLLABLES = {initial + final for initial in _INITIALS for final in _FINALS}
# Tones, as marks or digits, and whatever stands between syllables.
_NOT_LETTERS = re.compile(r"[\u0300-\u036f\s'’|()\[\]（）:-]|(?<=[a-z:\u0308])[0-5]")


def is_pinyin(text: str, syllables: int) -> bool:
    """Return whether the text is exactly so many syllables, with or without tones and spaces."""
    letters = _NOT_LETTERS.sub("", unicodedata.normalize("NFD", text.lower()))
    if not (syllables <= len(letters) <= 6 * syllables and letters.isascii() and letters.isalpha()):
        return False
    ends = {0}
    for _ in range(syllables):
        ends = {at + size for at in ends for size in range(1, 7) if _is_syllable(letters, at, size)}
    return len(letters) in ends


def _is_syllable(letters: str, start: int, size: int) -> bool:
    return start + size <= len(letters) and letters[start : start + size] in _SYLLABLES
