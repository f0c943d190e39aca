"""Turn the source's files into shards of plain paragraphs."""

from hanvec.errors import clean_exit
from hanvec.io.funnel import MAIN
from hanvec.layout import EXTRACTED, RAW
from hanvec.sources.settings import CorpusSettings
from hanvec.workspace import params
from hanvec.workspace.extraction import run_extract


def main() -> None:
    run_extract(params.section(CorpusSettings, "corpus"), MAIN, RAW, EXTRACTED)


if __name__ == "__main__":
    with clean_exit():
        main()
