"""Migrations of `params.yaml`."""

from hanvec.workspace import params

_SAME_SPACE = "so that the next champion stays in this one's vector space"


def keep_old_defaults() -> list[str]:
    """Write out the old default of each key that is left out, where the new default could do harm."""
    old = [
        ("filter.keep", "han", "so that the next champion has the same kind of words"),
        *((f"models.{name}.pooling", "mean", _SAME_SPACE) for name in params.section(dict, "models")),
        ("refresh.keep_versions", "null", "since this workspace has never agreed to delete old versions"),
        ("refresh.models", "null", "so that a refresh goes on training every model"),
    ]
    return [sentence for path, value, reason in old for sentence in params.write_default(path, value, reason)]
