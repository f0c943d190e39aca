"""Addresses as messages may show them."""

import re


def shown(url: str) -> str:
    """Return `url` without the password or signed query that it may hold, as messages end up in logs."""
    return re.sub(r"//[^/]*@", "//", re.split(r"[?#]", url)[0])
