"""How does a field hold several values for one page, and which values count as the same?"""

import re
from collections.abc import Iterable

from scova.text.fold import fold_text

MAX_VALUES, MAX_VALUE_CHARACTERS = 50, 100

# A quoted value in a query cannot hold these.
_UNTYPABLE = r'["“”„‟＂\x00-\x1f\x7f-\x9f]'


def as_label(values: Iterable[str]) -> str:
    """One page's values as they are stored: a line each. A longer text is prose, and no value."""
    tidied = dict.fromkeys(" ".join(value.split()) for value in values)
    return "\n".join([value for value in tidied if 0 < len(value) <= MAX_VALUE_CHARACTERS][:MAX_VALUES])


def value_key(value: str) -> str:
    """What values have in common if one filter finds them all."""
    return " ".join(value_as_typed(fold_text(value)).split())


def value_as_typed(value: str) -> str:
    return re.sub(_UNTYPABLE, " ", value)
