"""Moved to locate."""

from hanvec.registry.locate import Found

__all__ = ["Found"]
