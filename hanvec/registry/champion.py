"""Moved to locate."""

from hanvec.registry.locate import ALIAS

__all__ = ["ALIAS"]
