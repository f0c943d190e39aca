"""How a model differs from an earlier one, as figures and as a page."""

from hanvec.report.drift.measure import drift, write_aligned

__all__ = ["drift", "write_aligned"]
