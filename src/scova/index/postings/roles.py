"""How prominent is a word where it stands on its page?"""

from enum import IntEnum

import numpy as np

from scova.columns.spans import ranges
from scova.columns.types import Bytes, Floats, Ints, Mask
from scova.index.parsed.body import Body
from scova.pages.model import Pages, Zone


class TextRole(IntEnum):
    """Compare a long array with a member's `value`: beside the member itself NumPy widens it to 64 bits."""

    CHROME = 0
    # Also a page's notes, such as its description: they too are weak mentions, and the last choice for a snippet.
    LINK_LIST = 1
    PROSE = 2
    # The first word of a block of prose, and of one that can be linked to.
    LEAD = 3
    ANCHORED_LEAD = 4
    # The name in a `dt`, up to any parameters, and in one that can be linked to.
    TERM = 5
    ANCHORED_TERM = 6
    MINOR_HEADING = 7
    HEADING = 8
    TITLE = 9
    # A few words in `em`, `dfn` or the like, and the rest of a block of prose that can be linked to.
    STRESSED = 10
    ANCHORED_PROSE = 11


# Added to a role where the word is only a part of an identifier, as `map` is of `HashMap` and `hash_map`.
PART = 16
KIND = PART - 1

# A place is a token's position in its segment, shifted left, with its role in the low bits.
ROLE_BITS = 5
ROLES = 1 << ROLE_BITS

# For each Zone, in its order.
BY_ZONE = np.array(
    [TextRole.CHROME, TextRole.LINK_LIST, TextRole.PROSE, TextRole.MINOR_HEADING, TextRole.TITLE], np.uint8
)

_UNDERSCORE = ord("_")
_STRESS_TAGS = ("dfn", "em", "strong", "b", "th", "caption", "figcaption", "summary")
_MAX_STRESSED_BYTES = 40
_MAX_ANCHORED_SHARE = 0.6
_PLAIN = (TextRole.PROSE, TextRole.LEAD, TextRole.ANCHORED_PROSE)


def by_role(worth: dict[TextRole, float], part: float) -> Floats:
    """A table for all roles, from the worth of whole words and the share of it that a part gets."""
    table = np.zeros(ROLES)
    for role, value in worth.items():
        table[role], table[role | PART] = value, value * part
    return table


def token_roles(body: Body, zones: Ints, muted: tuple[Ints, Ints], anchored: Mask) -> Bytes:
    """The role of every token. `muted` text is chrome in any zone; `anchored` marks the blocks that have an id."""
    pages, tokens = body.pages, body.tokens
    blocks = BY_ZONE.take(zones)
    blocks[(zones == Zone.HEADING) & elements_named(pages, "h1", "h2")[pages.block_element]] = TextRole.HEADING
    terms = ((zones == Zone.PROSE) | (zones == Zone.HEADING)) & elements_named(pages, "dt")[pages.block_element]
    blocks[terms] = TextRole.PROSE
    sizes = np.diff(tokens.block_tokens)
    prose = np.flatnonzero((blocks == TextRole.PROSE.value) & (sizes > 0))
    anchored = anchored & (terms | _anchors_are_rare(pages, prose, anchored))
    blocks[prose[anchored[prose]]] = TextRole.ANCHORED_PROSE
    roles = np.repeat(blocks, sizes)

    roles[tokens.block_tokens[prose]] = TextRole.LEAD + anchored[prose]

    stressed = _stressed_tokens(body)
    roles[stressed[np.isin(roles[stressed], _PLAIN)]] = TextRole.STRESSED

    defined = np.flatnonzero(terms)
    first = tokens.block_tokens[defined]
    lengths = _first_token_from(tokens.start, _name_ends(pages, defined)) - first
    roles[ranges(first, lengths)] = np.repeat(TextRole.TERM + anchored[defined], lengths)

    first = _first_token_from(tokens.start, pages.note_start)
    roles[ranges(first, _first_token_from(tokens.start, pages.note_end) - first)] = TextRole.LINK_LIST

    roles[_beside_underscores(body)] |= PART
    roles[roles == PART] = TextRole.CHROME
    first = _first_token_from(tokens.start, muted[0])
    roles[ranges(first, _first_token_from(tokens.start, muted[1]) - first)] = TextRole.CHROME
    return roles


def inside_identifier(before: Bytes, after: Bytes) -> Mask:
    """From the bytes on either side of some text: does an underscore touch it?"""
    return (before == _UNDERSCORE) | (after == _UNDERSCORE)


def elements_named(pages: Pages, *tags: str) -> Mask:
    named = np.array([name in tags for name in pages.tag_names.tolist()], bool)
    return named[pages.opening_tag][pages.opening]


def _first_token_from(token_starts: Ints, offsets: Ints) -> Ints:
    return token_starts.searchsorted(offsets.astype(token_starts.dtype))


def _anchors_are_rare(pages: Pages, prose: Ints, anchored: Mask) -> Mask:
    """Per block: whether an id sets prose apart on its page. Some tools give every paragraph one."""
    paragraphs = np.diff(prose.searchsorted(pages.page_blocks))
    with_ids = np.diff(prose[anchored[prose]].searchsorted(pages.page_blocks))
    return np.repeat(with_ids <= _MAX_ANCHORED_SHARE * paragraphs, np.diff(pages.page_blocks))


def _stressed_tokens(body: Body) -> Ints:
    pages, token_starts = body.pages, body.tokens.start
    elements = pages.elements_named(_STRESS_TAGS)
    elements = elements[pages.text_end[elements] - pages.text_start[elements] <= _MAX_STRESSED_BYTES]
    first = _first_token_from(token_starts, pages.text_start[elements])
    return ranges(first, _first_token_from(token_starts, pages.text_end[elements]) - first)


def _name_ends(pages: Pages, blocks: Ints) -> Ints:
    """Where each block's first `(` is, or else its end."""
    brackets = np.append(np.flatnonzero(pages.text == ord("(")), [len(pages.text)])
    return np.minimum(brackets[brackets.searchsorted(pages.block_start[blocks] + 1)], pages.block_end[blocks])


def _beside_underscores(body: Body) -> Ints:
    text, tokens = body.pages.text, body.tokens
    after = _first_token_from(tokens.start, np.flatnonzero(text == _UNDERSCORE))
    near = np.concatenate([after - 1, after])
    near = near[(near >= 0) & (near < len(tokens.start))]
    starts = tokens.start[near].astype(np.int64)
    return near[
        inside_identifier(text.take(starts - 1, mode="clip"), text.take(starts + tokens.length[near], mode="clip"))
    ]
