"""How do pages become text, elements and blocks, in one parse?"""

import re
from collections.abc import Iterable

import numpy as np
from turbohtml import Document

from scova.columns.spans import offsets_of
from scova.columns.strings import Strings
from scova.columns.types import Ints, Mask
from scova.pages.markup import Markup, TreeEdit, regular_markup
from scova.pages.model import Pages
from scova.pages.numbering import ends_of_numbers
from scova.pages.plaintext import text_between_tags
from scova.pages.tags import Tags, find_tags

__all__ = ["BLOCK_TAGS", "Markup", "parse"]

# fmt: off
BLOCK_TAGS = frozenset({
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "dir", "div",
    "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "frameset", "h1", "h2", "h3", "h4", "h5", "h6",
    "head", "header", "hgroup", "hr", "html", "legend", "li", "listing", "main", "marquee", "menu", "nav", "noscript",
    "ol", "optgroup", "option", "p", "plaintext", "pre", "search", "section", "select", "summary", "table", "tbody",
    "td", "textarea", "tfoot", "th", "thead", "title", "tr", "ul", "xmp",
})
# Drawn as boxes of their own within a line, so the text on their two sides is never one word.
_BOX_TAGS = frozenset({
    "audio", "button", "canvas", "desc", "embed", "iframe", "img", "input", "label", "math", "object", "svg", "text",
    "video",
})
# fmt: on
_PREFORMATTED_TAGS = frozenset({"pre", "listing", "plaintext", "xmp", "textarea"})
_HIDING_COMMENT = re.compile(rb"<!--\s*(/?)htdig_noindex\s*-->", re.IGNORECASE)


def parse(markups: Iterable[Markup | Document], edit: TreeEdit | None = None) -> Pages:
    """Parse one or more pages; 1 to 2 MB at a time is quickest. `edit` may change each tree before it is flattened."""
    bodies, encodings = zip(*[regular_markup(markup, edit) for markup in markups], strict=True)
    markup = bytearray().join([*bodies, b" " * 8])
    tags = find_tags(markup)
    names = tags.tag_names.tolist()
    element_tag = tags.opening_tag.take(tags.opening)

    def named(wanted: frozenset[str] | set[str]) -> Mask:
        return np.array([name in wanted for name in names]).take(element_tag)

    def tags_of(elements: Mask) -> Mask:
        chosen, numbers = np.zeros(len(tags.first), np.bool_), np.flatnonzero(elements)
        chosen[tags.opened_by.take(numbers)] = chosen[tags.closed_by.take(numbers)] = True
        return chosen

    is_block = named(BLOCK_TAGS)
    bounds_block = tags_of(is_block)
    ends_line = bounds_block.copy()
    ends_line[tags.opened_by[named({"br"})]] = True
    separates = ends_line | tags_of(named(_BOX_TAGS))
    # Style sheets draw links that touch apart, as menus and tag lists.
    links = np.flatnonzero(named({"a"}))
    separates[tags.opened_by[links[1:]][tags.opened_by[links[1:]] == tags.closed_by[links[:-1]] + 1]] = True
    data = np.frombuffer(markup, np.uint8)
    separates[ends_of_numbers(data, tags, named({"span"}), named({"time"}))] = True

    pre = _outermost(np.flatnonzero(named(_PREFORMATTED_TAGS)), tags)
    text, places = text_between_tags(data, tags, separates, np.flatnonzero(ends_line), pre)

    roots = tags.opened_by.searchsorted(tags.first.searchsorted(offsets_of(np.array([len(b) for b in bodies]))[:-1]))
    text_start = places.take(tags.opened_by)
    page_text = np.append(text_start[roots], np.int32(len(text)))

    bounds = np.flatnonzero(bounds_block)
    bound_places = places.take(bounds)
    filled = np.flatnonzero(bound_places[1:] != bound_places[:-1])
    block_start = bound_places.take(filled)
    hidden_start, hidden_end = _hidden_ranges(markup, tags, places, roots)
    no_notes = np.empty(0, np.int32)
    return Pages(
        text=text,
        page_text=page_text,
        page_elements=np.append(roots, [len(tags.opening)]).astype(np.int32),
        page_blocks=block_start.searchsorted(page_text).astype(np.int32),
        opening=tags.opening,
        parent=tags.parent,
        end=tags.end,
        text_start=text_start,
        text_end=places.take(tags.closed_by),
        openings=tags.openings,
        opening_tag=tags.opening_tag,
        tag_names=tags.tag_names,
        block_start=block_start,
        block_end=bound_places.take(filled + 1) - 1,
        block_element=_nearest(tags.current.take(bounds.take(filled)), is_block, tags.parent),
        hidden_start=hidden_start,
        hidden_end=hidden_end,
        note_start=no_notes,
        note_end=no_notes,
        note_element=no_notes,
        note_quotable=np.empty(0, np.bool_),
        encodings=Strings.of(encodings),
    )


def _outermost(elements: Ints, tags: Tags) -> Ints:
    reach = np.maximum.accumulate(np.append([0], tags.end[elements]))
    return elements[elements >= reach[:-1]]


def _nearest(elements: Ints, wanted: Mask, parent: Ints) -> Ints:
    """Replace each element by the nearest wanted one at or above it. Every root is wanted."""
    climbing = np.flatnonzero(~wanted.take(elements))
    while len(climbing):
        elements[climbing] = parent[elements[climbing]]
        climbing = climbing[~wanted[elements[climbing]]]
    return elements


def _hidden_ranges(markup: bytearray, tags: Tags, places: Ints, roots: Ints) -> tuple[Ints, Ints]:
    """A range that is never closed runs to the end of its page."""
    comments = tags.comments
    sizes = tags.last[comments] - tags.first[comments]
    edges: list[int] = []
    page_end = -1
    for comment in comments[(sizes >= 19) & (sizes < 32)].tolist():
        if not (match := _HIDING_COMMENT.match(markup, tags.first[comment])):
            continue
        if match[1] and comment < page_end:
            edges[-1], page_end = comment, -1
        elif not match[1] and comment > page_end:
            root = roots[roots.searchsorted(tags.current[comment], "right") - 1]
            page_end = int(tags.closed_by[root])
            edges += [comment, page_end]
    return places[edges[::2]], places[edges[1::2]]
