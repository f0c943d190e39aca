"""Tell whether something was made from text that still held a name of today's `forget` lists.

Spelling cannot tell: a name may have been cut into tokens, or have left its mark on other words' vectors.
So every output records the digest of the list under which its text was extracted.
"""

from pathlib import Path
from typing import Any

from hanvec.errors import HanvecError
from hanvec.io.files import read_json
from hanvec.io.funnel import read_funnel
from hanvec.privacy.forget import ForgetList


def is_tainted(record: dict[str, Any] | None, forget: ForgetList) -> bool:
    """Return False only if the record shows that all its text was extracted without the listed names.

    `record` is the content of `corpus.json`, or the `corpus` of a `model.json`.
    """
    return bool(forget) and not all(forget.is_within(part.get("forgotten")) for part in _parts(record))


def folder_is_tainted(folder: Path, forget: ForgetList) -> bool:
    """Apply `is_tainted` to a model, an encoded corpus or a folder of shards."""
    try:
        if (folder / "model.json").exists():
            record = read_json(folder / "model.json").get("corpus")
        else:
            record = {"sources": {name: tallies[0].origin for name, tallies in read_funnel(folder).items()}}
    except (HanvecError, OSError, ValueError, LookupError, TypeError, AttributeError):
        record = None
    return is_tainted(record, forget)


def _parts(record: dict[str, Any] | None) -> list[dict[str, Any]]:
    """List the origin of each text behind a record. An empty one stands for text of unknown origin."""
    if not record or not record.get("sources"):
        return [{}]
    parts = list(record["sources"].values())
    if "tuning" in record:
        parts.append(record["tuning"])
    if record.get("start"):
        # Nobody can extract a published starting model's public text again. The gate searches its words.
        parts += (part for part in _parts(record["start"]) if not part.get("public"))
    return parts
