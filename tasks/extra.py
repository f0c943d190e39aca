"""Take one entry of `corpus.extra` from its files to tokens, so that changing it redoes no other source."""

import sys

from hanvec.corpus.extract import extract
from hanvec.corpus.settings import ExtraSettings
from hanvec.corpus.sources import fetch, source_files
from hanvec.errors import HanvecError, clean_exit
from hanvec.io.files import remove
from tasks.support import params
from tasks.support.layout import TOKENS, home, work
from tasks.support.text import run_step


def main(name: str) -> None:
    source = params.section(ExtraSettings, "corpus", "extra", name)
    scratch = TOKENS.parent / f".extra-{name}"
    raw, extracted, converted, segmented = (scratch / step for step in "1234")
    try:
        fetch(source, raw, work())
        print(extract(source_files(source, raw, work(), home()), extracted, source, name).summary())
        run_step("convert", extracted, converted)
        run_step("segment", converted, segmented, source.segmented)
        run_step("filter", segmented, TOKENS / name, source.segmented)
    except HanvecError as error:
        raise HanvecError(f"corpus.extra.{name}: {error}") from None
    finally:
        remove(scratch)


if __name__ == "__main__":
    with clean_exit():
        main(sys.argv[1])
