"""Keep the words worth a vector, and count the rest."""

from hanvec.corpus.settings import CorpusSettings
from hanvec.errors import clean_exit
from hanvec.io.funnel import MAIN
from tasks.support import params
from tasks.support.layout import SEGMENTED, TOKENS
from tasks.support.text import run_step


def main() -> None:
    run_step("filter", SEGMENTED, TOKENS / MAIN, params.section(CorpusSettings, "corpus").segmented)


if __name__ == "__main__":
    with clean_exit():
        main()
