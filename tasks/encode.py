"""Count the words of every source, and write the corpus as integers."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hanvec.corpus.encode import Source, encode
from hanvec.errors import clean_exit
from hanvec.io.funnel import MAIN
from hanvec.layout import ENCODED, TOKENS, home
from hanvec.privacy.forget import read_forget_lists
from hanvec.sources.settings import CorpusSettings
from hanvec.workspace import params
from hanvec.workspace.text import tokenizer


def main() -> None:
    corpus = params.section(CorpusSettings, "corpus")
    sources = {MAIN: Source(TOKENS / MAIN)}
    sources |= {name: Source(TOKENS / name, extra.repeat) for name, extra in sorted(corpus.extra.items())}
    words = tokenizer()
    with TemporaryDirectory() as folder:
        text = Path(folder) / "text"
        words.save(text)
        funnel = encode(sources, ENCODED, text, words.terms, read_forget_lists(corpus, home()))
    for name, tallies in funnel.items():
        print(f"{tallies[-1].summary()} ({name})")


if __name__ == "__main__":
    with clean_exit():
        main()
