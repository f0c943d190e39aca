"""Migrations of `params.yaml`."""

from hanvec.workspace.params import section, write_default


def keep_old_defaults() -> None:
    """Write out the old default of each key that is left out, where the new default could do harm."""
    write_default("filter.keep", "han", "so that the next champion has the same kind of words")
    for name in section(dict, "models"):
        write_default(f"models.{name}.pooling", "mean", "so that the next champion stays in this one's space")
    write_default("refresh.keep_versions", "null", "since this workspace never agreed to delete old versions")
    write_default("refresh.models", "null", "so that a refresh goes on training every model")
