"""Extract one of the workspace's sources."""

from pathlib import Path

from hanvec.layout import home, work
from hanvec.sources.extract import extract
from hanvec.sources.files import source_files
from hanvec.sources.settings import SourceSettings
from hanvec.text.settings import ConvertSettings
from hanvec.workspace import params


def run_extract(source: SourceSettings, name: str, raw: Path, out: Path) -> None:
    """`raw` is the folder that `fetch` wrote."""
    files = source_files(source, raw, work(), home())
    convert = params.section(ConvertSettings, "convert") if source.forget else None
    tally = extract(files, out, source, name, work=work() / "extract" / name, root=home(), convert=convert)
    print(tally.summary())
