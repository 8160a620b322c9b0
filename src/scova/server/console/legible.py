"""How does the console show a URL, so that a name in any script can be read?"""

import re
from urllib.parse import unquote

_ESCAPED_WORDS = re.compile(r"(?:%[89A-F]\w|%2[89]|%20(?!$))+", re.IGNORECASE)


def legible(text: str) -> str:
    """Decode only letters, brackets and inner spaces, so that it is still the same address.

    Other escapes stay, as do those of other encodings and of what cannot be seen: they may be why a link is broken.
    """
    return _ESCAPED_WORDS.sub(_decoded, text)


def _decoded(escaped: re.Match[str]) -> str:
    words = unquote(escaped[0])
    return words if words.isprintable() and "\N{REPLACEMENT CHARACTER}" not in words else escaped[0]
