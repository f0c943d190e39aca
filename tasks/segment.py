"""Cut paragraphs into words."""

from hanvec.corpus.settings import CorpusSettings
from hanvec.errors import clean_exit
from tasks.support import params
from tasks.support.layout import CONVERTED, SEGMENTED
from tasks.support.text import run_step


def main() -> None:
    run_step("segment", CONVERTED, SEGMENTED, params.section(CorpusSettings, "corpus").segmented)


if __name__ == "__main__":
    with clean_exit():
        main()
