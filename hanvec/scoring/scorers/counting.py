"""Prepare texts for TF-IDF, in one way whatever the model."""

import re

from hanvec.text.convert import convert
from hanvec.text.letters import fold_long, plain
from hanvec.text.settings import ConvertSettings

# Texts converted at a time.
BATCH = 1024
_NOT_LETTERS = re.compile(r"[^\w\n]+|_")


def bare(texts: list[str]) -> list[str]:
    """Return each text's letters and digits alone, in Simplified script and in narrow lower case."""
    found = []
    for start in range(0, len(texts), BATCH):
        lines = "\n".join(" ".join(text.split()) for text in texts[start : start + BATCH])
        found += _NOT_LETTERS.sub("", fold_long(convert(ConvertSettings(), plain(lines)))).split("\n")
    return found
