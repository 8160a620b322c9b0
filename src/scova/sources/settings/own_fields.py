"""Is this a field that the owner may add?"""

import re

from scova.fields.own import NAME
from scova.fields.table import FACETS, FIELD_NAMED
from scova.pages.content.selecting import check_selectors
from scova.query.lexer import PREFIXES, TAGS

# The owner may know these better than the page does.
_OPEN_TO_OWNERS = frozenset({"author", "category"})
_BUILT_IN = frozenset({*FIELD_NAMED, *FACETS, *PREFIXES, "in"}) - _OPEN_TO_OWNERS
# A field is a parameter of a search URL too.
_PARAMETERS = frozenset("any count exact facets filter limit more page part prefix sources typing ui widget".split())  # noqa: SIM905


def checked_field(line: str) -> str:
    """`name=selector`, with the name in lower case. Raises ValueError with what it must be."""
    name, _, selector = (part.strip() for part in line.partition("="))
    name = name.lower()
    if not selector or not re.fullmatch(NAME, name):
        raise ValueError("NAME=SELECTOR, such as dept=.department, with a name of letters, digits, - and _")
    if name in _BUILT_IN:
        raise ValueError(f"a field with a new name ({name} is built in)")
    if name in TAGS:
        raise ValueError(f"a field with another name ({name}:word already searches inside <{name}> elements)")
    if name in _PARAMETERS:
        raise ValueError(f"a field with another name ({name} is a parameter of a search URL)")
    check_selectors([selector])
    return f"{name}={selector}"
