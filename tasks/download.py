"""Fetch `corpus.source`. Without a date, the newest complete Wikipedia dump is pinned in `params.yaml`."""

from hanvec.errors import clean_exit
from hanvec.io.files import read_json
from hanvec.layout import RAW, work
from hanvec.sources.fetch.dumps import newest_date
from hanvec.sources.files import MANIFEST, fetch
from hanvec.sources.settings import CorpusSettings
from hanvec.workspace import params


def main() -> None:
    corpus = params.section(CorpusSettings, "corpus")
    date = corpus.date
    if corpus.kind == "zhwiki" and date is None:
        date = newest_date()
        params.pin_date(date)
        print(f"Pinned corpus.date to {date}, the newest complete dump.")
    fetch(corpus, RAW, work(), date, corpus.layout)
    # A date alone means the classic dump wherever there is one, and that may yet appear.
    if corpus.layout is None and read_json(RAW / MANIFEST).get("layout") == "export":
        params.pin_layout("export")
        print(f"Pinned corpus.layout to export, since there is no complete classic dump of {date}.")


if __name__ == "__main__":
    with clean_exit():
        main()
