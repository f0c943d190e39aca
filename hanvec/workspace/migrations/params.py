"""Migrations of `params.yaml`."""

from functools import reduce

from hanvec.workspace import params

_SAME_SPACE = "so that the next champion stays in this one's vector space"


def keep_old_defaults() -> list[str]:
    """Write out the old default of each key that is left out, where the new default could do harm."""
    values = params.read()
    old = {
        "filter.keep": ("han", "so that the next champion has the same kind of words"),
        **{f"models.{name}.pooling": ("mean", _SAME_SPACE) for name in values["models"]},
        "refresh.keep_versions": ("null", "since this workspace has never agreed to delete old versions"),
        "refresh.models": ("null", "so that a refresh goes on training every model"),
    }
    said = []
    for path, (value, reason) in old.items():
        *parents, key = path.split(".")
        if key not in reduce(lambda section, name: section.get(name, {}), parents, params.read()):
            params.write(path, value)
            said.append(f"Wrote {path}: {value} into params.yaml, {reason}.")
    return said
