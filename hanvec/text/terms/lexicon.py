"""What jieba's dictionary says of how Chinese words are built."""

from collections import Counter
from importlib.metadata import distribution
from pathlib import Path


class Lexicon:
    """The dictionary's parts of speech and its habits, as if it had never held the words of `without`."""

    def __init__(self, without: frozenset[str]) -> None:
        # Importing jieba would load pkg_resources, which is slow and warns.
        cells = Path(str(distribution("jieba").locate_file("jieba/dict.txt"))).read_text("utf-8").split()
        entries = zip(cells[::3], cells[2::3], strict=True)
        self.tags = tags = {word: tag for word, tag in entries if word not in without}
        # How many words hold each pair of adjacent characters.
        self.pairs = Counter(word[at : at + 2] for word in tags for at in range(len(word) - 1))
        # How many words start or end with each pair, and how many short words with each character.
        self.edges = Counter(pair for word in tags if len(word) > 2 for pair in (word[:2], word[-2:]))
        self.firsts, self.lasts = (Counter(word[at] for word in tags if len(word) == 2) for at in (0, 1))
        parts = [(word[:at], word[at:]) for word in tags if len(word) > 2 for at in range(1, len(word))]
        compounds = [(head, tail) for head, tail in parts if head in tags and tail in tags]
        # How many words each word starts or ends, beside another word: 非 starts many, and 委员会 ends many.
        self.starts = Counter(head for head, tail in compounds if len(tail) > 1)
        self.ends = Counter(tail for head, tail in compounds if len(head) > 1)
