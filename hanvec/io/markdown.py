"""Users' words in Markdown, where they must stay text."""

import re


def plain(text: object) -> str:
    return re.sub(r"[\\|<>\[\]*`&]|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(str(text).split()))


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(map(plain, row))} |" for row in (header, ["---"] * len(header), *rows))
