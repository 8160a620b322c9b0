"""How do a page's bytes become markup so regular that array operations can find its tags?

turbohtml builds the tree that a browser would and writes it out again. There every element but the void ones has
an end tag, and `<` and `>` mark only tags and comments.
"""

import html
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import turbohtml

from scova.errors import UsageError

# Each takes about 120 bytes while its page is parsed.
MAX_TAGS = 4_000_000

# What these hold is not the page's text, and it is written out unescaped.
_EMPTIED = frozenset({"script", "style", "iframe", "noembed", "noframes"})
_UNESCAPED = frozenset({"xmp", "plaintext"})
_REWRITTEN = (*_EMPTIED, *_UNESCAPED, "template")

_parse = partial(turbohtml.parse, detect_encoding=True, positions=False, allow_declarative_shadow_roots=False)

TreeEdit = Callable[[turbohtml.Document], object]


class TooManyTagsError(UsageError):
    """A page past MAX_TAGS."""


@dataclass(frozen=True)
class Markup:
    """One page. `charset` is the label that its server gave, if any."""

    body: bytes | str
    charset: str | None = None


def regular_markup(markup: Markup, edit: TreeEdit | None) -> tuple[bytes, str]:
    """The page's `html` element written out as UTF-8, and the name of the encoding that it was read in."""
    body, charset = markup.body, markup.charset
    if isinstance(body, str):
        body, charset = body.encode(errors="replace"), "utf-8"
    if len(body) > MAX_TAGS and body.count(b"<") > MAX_TAGS:
        raise TooManyTagsError(f"the page has more than {MAX_TAGS:,} tags; split it into several")
    try:
        document = _parse(body, encoding=charset)
    except LookupError:  # Browsers ignore a label that they do not know.
        document = _parse(body)
    if edit:
        edit(document)
    root = document.root
    assert root is not None
    for element in list(root.iter_elements(_REWRITTEN)):
        if element.tag in _UNESCAPED:
            element.text = html.escape(element.text, quote=False)
        else:
            element.clear()
    return root.encode(), document.encoding or "UTF-8"
