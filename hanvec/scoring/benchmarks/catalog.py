"""The benchmarks that have names: those in the package, and the public ones with their pins."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from hanvec.scoring.settings import Kind

SITE = "https://raw.githubusercontent.com"
BUILTIN = Path(__file__).parent / "builtin"


@dataclass(frozen=True)
class Entry:
    name: str
    kind: Kind
    credit: str
    groups: list[str]
    # The folder on `SITE` that holds the files; a set without one is in the package.
    folder: str = ""
    # Each file's sha256, by its path in a mirror.
    files: dict[str, str] = field(default_factory=dict)

    def url(self, file: str) -> str:
        return f"{SITE}/{self.folder}/{file.rpartition('/')[2]}"


ENTRIES = [
    Entry(**entry) for entry in tomllib.loads(BUILTIN.with_name("catalog.toml").read_text("utf-8"))["sets"]
]
# The sets that each name stands for, in lower case.
NAMES = {
    name: [entry for entry in ENTRIES if name in (entry.name.lower(), *entry.groups)]
    for one in ENTRIES
    for name in (one.name.lower(), *one.groups)
}
