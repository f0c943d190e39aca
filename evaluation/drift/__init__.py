"""How a model differs from an earlier one, as figures and as a page."""

from evaluation.drift.measure import drift, write_aligned
from evaluation.drift.page import drift_page

__all__ = ["drift", "drift_page", "write_aligned"]
