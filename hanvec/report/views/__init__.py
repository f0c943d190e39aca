"""The views that the report and the explorer share: columns of neighbours, and words in three dimensions."""

from importlib.resources import files


def script() -> str:
    """Return the JavaScript. It defines one global, `hanvecViews`, and makes no request."""
    return "\n".join(map(_read, ("base.js", "columns.js", "gestures.js", "cloud.js")))


def style() -> str:
    """Return the CSS, whose classes all start with `hv-`."""
    return _read("views.css")


def _read(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
