"""What does a robots meta tag or header ask for?"""

import re

_IMPLIED = {"none": ("noindex", "nofollow"), "max-snippet:0": ("nosnippet",)}


def robot_directives(text: str) -> set[str]:
    """The directives of a list such as `NONE, max-snippet: 0` in lower case, with those that they imply."""
    written = re.findall(r"[^\s,;]+", ":".join(piece.strip() for piece in text.lower().split(":")))
    return {*written, *(implied for directive in written for implied in _IMPLIED.get(directive, ()))}
