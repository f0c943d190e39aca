"""Turn the source's files into shards of plain paragraphs."""

from hanvec.corpus.extract import extract
from hanvec.corpus.settings import CorpusSettings
from hanvec.corpus.sources import source_files
from hanvec.errors import clean_exit
from tasks.support import params
from tasks.support.layout import EXTRACTED, RAW, home, work


def main() -> None:
    corpus = params.section(CorpusSettings, "corpus")
    print(extract(source_files(corpus, RAW, work(), home()), EXTRACTED, corpus).summary())


if __name__ == "__main__":
    with clean_exit():
        main()
