"""The views that the report and the explorer share: columns of neighbours, and words in three dimensions."""

from importlib.resources import files

SCRIPTS = "base.js", "columns.js", "gestures.js", "cloud.js"


def script() -> str:
    """Return the JavaScript. It defines one global, `hanvecViews`, and makes no request."""
    return "\n".join(files(__name__).joinpath(name).read_text("utf-8") for name in SCRIPTS)


def style() -> str:
    """Return the CSS, whose classes all start with `hv-`."""
    return files(__name__).joinpath("views.css").read_text("utf-8")
