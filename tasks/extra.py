"""Take one entry of `corpus.extra` from its files to tokens, so that changing it redoes no other source."""

import sys

from hanvec.errors import HanvecError, clean_exit
from hanvec.io.files import remove
from hanvec.io.shards import SEGMENTED
from hanvec.layout import TOKENS, work
from hanvec.sources.files import fetch
from hanvec.sources.settings import ExtraSettings
from hanvec.workspace import params
from hanvec.workspace.extraction import run_extract
from hanvec.workspace.text import run_step


def main(name: str) -> None:
    source = params.section(ExtraSettings, "corpus", "extra", name)
    scratch = TOKENS.parent / f".extra-{name}"
    raw, extracted, converted, segmented = (scratch / step for step in "1234")
    remove(scratch)  # a run that was killed may have left text that a new guard would remove
    try:
        fetch(source, raw, work())
        run_extract(source, name, raw, extracted)
        run_step("convert", extracted, converted)
        run_step("segment", converted, segmented, source.segmented)
        run_step("filter", segmented, TOKENS / name, source.segmented)
        segmented.rename(TOKENS / name / SEGMENTED)  # `hanvec where` quotes from it
    except HanvecError as error:
        raise HanvecError(f"corpus.extra.{name}: {error}") from None
    finally:
        remove(scratch)


if __name__ == "__main__":
    with clean_exit():
        main(sys.argv[1])
