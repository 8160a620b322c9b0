"""How do a page's bytes become markup so regular that array operations can find its tags?

turbohtml builds the tree that a browser would and writes it out again. There every element but the void ones has
an end tag, and `<` and `>` mark only tags and comments.
"""

import html
import re
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import turbohtml

from scova.errors import UsageError

# Each takes about 120 bytes while its page is parsed.
MAX_TAGS = 4_000_000
# Building a tree takes time in proportion to its tags times their depth, so a page with more tags than this is built
# a piece at a time and against the clock. The allowance, in CPU time, is some twenty times what real pages take.
_UNWATCHED_TAGS, _PIECE_BYTES = 25_000, 8192
_FREE_SECONDS, _SECONDS_PER_TAG = 1.0, 5e-6

# What these hold is not the page's text, and it is written out unescaped.
_EMPTIED = frozenset({"script", "style", "iframe", "noembed", "noframes"})
_UNESCAPED = frozenset({"xmp", "plaintext"})
# Ruby sets a reading above each character. Left in the text, it would part the characters of a word.
_READINGS = ("rt", "rp")
_REWRITTEN = (*_EMPTIED, *_UNESCAPED, *_READINGS, "template")

# XHTML may close these with a slash. HTML ignores it, and takes the rest of the page for the element's text.
# After a quote, the tag is part of a string in a script.
_SELF_CLOSED = re.compile(rb"""<(?<!['"]<)(script|style|title|textarea|iframe)(\s[^<>]*)?/>""")
_PROLOGUE_BYTES = 1024

TreeEdit = Callable[[turbohtml.Document], object]


class TooManyTagsError(UsageError):
    """A page past MAX_TAGS, or with too many of them open at once."""


@dataclass(frozen=True)
class Markup:
    """One page. `charset` is the label that its server gave, if any."""

    body: bytes | str
    charset: str | None = None


def tree_of(markup: Markup) -> turbohtml.Document:
    body, charset = markup.body, markup.charset
    if isinstance(body, str):
        body, charset = body.encode(errors="replace"), "utf-8"
    if b"/xhtml" in body[:_PROLOGUE_BYTES]:
        body = _SELF_CLOSED.sub(rb"<\1\2></\1>", body)
    return _tree(body, charset)


def regular_markup(markup: Markup | turbohtml.Document, edit: TreeEdit | None) -> tuple[bytes, str]:
    """The page's `html` element written out as UTF-8, and the name of the encoding that it was read in.

    A tree that is given loses its scripts.
    """
    document = tree_of(markup) if isinstance(markup, Markup) else markup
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


def _tree(body: bytes, charset: str | None) -> turbohtml.Document:
    tags = _count_tags(body) if len(body) > 3 * _UNWATCHED_TAGS else 0
    if tags > MAX_TAGS:
        raise TooManyTagsError(f"the page has more than {MAX_TAGS:,} tags; split it into several")
    if tags > _UNWATCHED_TAGS:
        start = _parse(body[:_PIECE_BYTES], charset)
        document = _parse_in_time(body, start.encoding or "UTF-8")
        if start.encoding_confidence == "certain":
            return document
        # The clock has vouched for the page, but only a parse of the whole can settle its encoding.
    return _parse(body, charset)


def _count_tags(body: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(body, np.uint8) == ord("<")))


def _parse(body: bytes, charset: str | None) -> turbohtml.Document:
    try:
        return turbohtml.parse(
            body, encoding=charset, detect_encoding=True, positions=False, allow_declarative_shadow_roots=False
        )
    except LookupError:  # Browsers ignore a label that they do not know.
        return _parse(body, None)


def _parse_in_time(body: bytes, encoding: str) -> turbohtml.Document:
    parser = turbohtml.IncrementalParser(encoding=encoding, positions=False)
    deadline = time.thread_time() + _FREE_SECONDS
    for start in range(0, len(body), _PIECE_BYTES):
        piece = body[start : start + _PIECE_BYTES]
        parser.feed(piece)
        deadline += _SECONDS_PER_TAG * _count_tags(piece)
        if time.thread_time() > deadline:
            raise TooManyTagsError("the page nests its tags many thousands deep; close those that it leaves open")
    return parser.close()
