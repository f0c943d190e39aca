"""Extract one of the workspace's sources."""

from pathlib import Path

from hanvec.corpus.extract import extract
from hanvec.corpus.settings import SourceSettings
from hanvec.corpus.sources import source_files
from hanvec.text.settings import ConvertSettings
from tasks.support import params
from tasks.support.layout import home, work


def run_extract(source: SourceSettings, name: str, raw: Path, out: Path) -> None:
    """`raw` is the folder that `fetch` wrote."""
    files = source_files(source, raw, work(), home())
    convert = params.section(ConvertSettings, "convert") if source.forget else None
    tally = extract(files, out, source, name, work=work() / "extract" / name, root=home(), convert=convert)
    print(tally.summary())
