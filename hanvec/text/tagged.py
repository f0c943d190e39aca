"""Take the parts of speech off text that comes segmented and tagged."""

import re

# The People's Daily corpus brackets compounds, `[北湾/ns 学院/n]nt`, and gives some readings, `地{de5}/ui`.
_TAG = r"[A-Za-z][A-Za-z0-9-]{0,11}"
_TOKENS = {
    "/": re.compile(rf"\[?(.+?)(?:\{{[a-z]+[0-5]\}})?/{_TAG}(?:_[0-9A-Za-z]+)?(?:\]/?{_TAG})?"),
    "_": re.compile(rf"(.+)_{_TAG}"),
}
# The share of a paragraph's tokens that must have a tag. In other text, km/h and max_length stay whole.
_MOST = 0.8


def without_tags(paragraph: str) -> str:
    """Return the paragraph with each `word/tag` or `word_tag` as its word alone."""
    for sign, pattern in _TOKENS.items():
        if sign not in paragraph or paragraph.isascii():
            continue
        tokens = paragraph.split()
        matches = [pattern.fullmatch(token) for token in tokens]
        if sum(map(bool, matches)) >= _MOST * len(tokens):
            return " ".join(
                match[1] if match else token for match, token in zip(matches, tokens, strict=True)
            )
    return paragraph
