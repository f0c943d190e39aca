"""Cut paragraphs into words."""

from hanvec.errors import clean_exit
from hanvec.layout import CONVERTED, SEGMENTED
from hanvec.sources.settings import CorpusSettings
from hanvec.workspace import params
from hanvec.workspace.text import run_step


def main() -> None:
    run_step("segment", CONVERTED, SEGMENTED, params.section(CorpusSettings, "corpus").segmented)


if __name__ == "__main__":
    with clean_exit():
        main()
