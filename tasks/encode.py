"""Count the words of every source, and write the corpus as integers."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hanvec.corpus.encode import Source, encode
from hanvec.corpus.settings import CorpusSettings
from hanvec.errors import clean_exit
from hanvec.io.funnel import MAIN
from tasks.support import params
from tasks.support.layout import ENCODED, TOKENS
from tasks.support.text import tokenizer


def main() -> None:
    extra = params.section(CorpusSettings, "corpus").extra
    sources = {MAIN: Source(TOKENS / MAIN)}
    sources |= {name: Source(TOKENS / name, extra[name].repeat) for name in sorted(extra)}
    words = tokenizer()
    with TemporaryDirectory() as folder:
        text = Path(folder) / "text"
        words.save(text)
        funnel = encode(sources, ENCODED, text, words.terms)
    for name, tallies in funnel.items():
        print(f"{tallies[-1].summary()} ({name})")


if __name__ == "__main__":
    with clean_exit():
        main()
