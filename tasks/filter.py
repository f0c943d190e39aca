"""Keep the words worth a vector, and count the rest."""

from hanvec.errors import clean_exit
from hanvec.io.funnel import MAIN
from hanvec.layout import SEGMENTED, TOKENS
from hanvec.sources.settings import CorpusSettings
from hanvec.workspace import params
from hanvec.workspace.text import run_step


def main() -> None:
    run_step("filter", SEGMENTED, TOKENS / MAIN, params.section(CorpusSettings, "corpus").segmented)


if __name__ == "__main__":
    with clean_exit():
        main()
