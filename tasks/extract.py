"""Turn the source's files into shards of plain paragraphs."""

from hanvec.corpus.settings import CorpusSettings
from hanvec.errors import clean_exit
from hanvec.io.funnel import MAIN
from tasks.support import params
from tasks.support.extraction import run_extract
from tasks.support.layout import EXTRACTED, RAW


def main() -> None:
    run_extract(params.section(CorpusSettings, "corpus"), MAIN, RAW, EXTRACTED)


if __name__ == "__main__":
    with clean_exit():
        main()
