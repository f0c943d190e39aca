import pkgutil
import re
from contextlib import suppress
from importlib import import_module
from re import _parser

import hanvec


def texts_in(value):
    if isinstance(value, re.Pattern | str):
        yield getattr(value, "pattern", value)
    elif isinstance(value, dict | list | tuple) and len(value) < 1000:
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def repeats_a_group_possessively(node):
    if not isinstance(node, list | tuple | _parser.SubPattern):
        return False
    if len(node) == 2 and node[0] is _parser.POSSESSIVE_REPEAT:
        body = node[1][2]
        return len(body) > 1 or body[0][0] not in _parser._UNITCODES
    return any(map(repeats_a_group_possessively, node))


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, as in Debian 12, Python matches `(?:ab)*+` wrongly. Write `(?>(?:ab)*)`."""
    assert repeats_a_group_possessively(_parser.parse("x|(y(?:ab)*+)"))
    found = set()
    for module in pkgutil.walk_packages(hanvec.__path__, "hanvec."):
        if module.name.split(".")[1] in ("io", "text", "privacy", "sources"):
            values = vars(import_module(module.name))
            for text in texts_in([value for name, value in values.items() if name.isupper()]):
                with suppress(re.error):
                    found |= {text} if repeats_a_group_possessively(_parser.parse(text)) else set()
    assert not found
