"""Where are the tags in regular markup, and what tree do they make?"""

import re
from dataclasses import dataclass

import numpy as np

from scova.columns.spans import intern_spans
from scova.columns.strings import Strings
from scova.columns.types import Bytes, Ints, Mask
from scova.pages.attributes import with_paired_quotes

# fmt: off
VOID = frozenset({
    "area", "base", "basefont", "bgsound", "br", "col", "embed", "frame", "hr", "img", "input", "keygen", "link",
    "meta", "param", "source", "track", "wbr",
})
# fmt: on
_VOID_END_TAG = re.compile(f"</(?:{'|'.join(VOID)})>".encode())
_LESS, _GREATER, _SLASH, _BANG, _QUESTION, _DASH, _SPACE = b"<>/!?- "


@dataclass(frozen=True, eq=False, repr=False)
class Tags:
    """Tags and comments in order. `first` is where each one's `<` is, and `last` its `>`."""

    first: Ints
    last: Ints
    comments: Ints
    # Per tag: the element that is open just after it, or -1.
    current: Ints

    # Per element: its start tag and its end tag (the same, for a void element), then as in Pages.
    opened_by: Ints
    closed_by: Ints
    opening: Ints
    parent: Ints
    end: Ints

    openings: Strings
    opening_tag: Ints
    tag_names: Strings


def find_tags(markup: bytearray) -> Tags:
    """`markup` is whole `html` elements, then at least 8 bytes of padding."""
    data = np.frombuffer(markup, np.uint8)
    first, last = _brackets(markup, data)
    second = data.take(first + 1)
    is_end, is_comment = second == _SLASH, (second == _BANG) | (second == _QUESTION)
    is_start = ~(is_end | is_comment)
    opened_by = np.flatnonzero(is_start)

    inner_start, inner_end = first.take(opened_by) + 1, last.take(opened_by)
    opening, distinct = intern_spans(data, inner_start, inner_end)
    openings = with_paired_quotes(Strings.from_spans(data, inner_start[distinct], inner_end[distinct]))
    opening_tag, tag_names = _names(openings)

    has_end = np.array([name not in VOID for name in tag_names.tolist()]).take(opening_tag).take(opening)
    if np.count_nonzero(has_end) != np.count_nonzero(is_end):  # SVG's `link` has an end tag, though HTML's has none.
        is_end &= ~np.isin(first, [match.start() for match in _VOID_END_TAG.finditer(markup)])
    is_push = is_start.copy()
    is_push[opened_by] = has_end

    started = np.cumsum(is_start, dtype=np.int32)
    current = _open_elements(is_push, is_end, started)
    end_tags = np.flatnonzero(is_end)
    closed_by = opened_by.copy()
    closed_by[current.take(end_tags - 1)] = end_tags
    return Tags(
        first=first,
        last=last,
        comments=np.flatnonzero(is_comment),
        current=current,
        opened_by=opened_by,
        closed_by=closed_by,
        opening=opening,
        parent=current.take(opened_by - 1),  # For the first `html` this wraps to the last tag, after which is -1.
        end=started.take(closed_by),
        openings=openings,
        opening_tag=opening_tag,
        tag_names=tag_names,
    )


def _brackets(markup: bytearray, data: Bytes) -> tuple[Ints, Ints]:
    marks = np.flatnonzero((data | 2) == _GREATER)
    comments = np.flatnonzero(data.take(marks + 1) == _BANG)
    comments = comments[data[marks[comments]] == _LESS]
    after = marks[comments + 1]
    plain = (data[after] == _GREATER) & (data[after - 1] == _DASH) & (data[after - 2] == _DASH)
    if not plain.all():
        outside = np.ones(len(marks), np.bool_)
        comment_end = 0
        for comment in comments[~plain].tolist():
            # Within a tag, as in `<a href="x" <!-- note -->`, it is the name of an attribute.
            is_between_tags = marks[comment] > comment_end and markup[marks[comment - 1]] == _GREATER
            if is_between_tags and markup.startswith(b"<!--", marks[comment]):
                comment_end = markup.index(b"-->", marks[comment] + 4) + 2
                outside[comment + 1 : marks.searchsorted(comment_end)] = False
        marks = marks[outside]
    is_less = data.take(marks) == _LESS
    if 2 * np.count_nonzero(is_less) != len(marks):  # The name of a tag or an attribute may hold a `<`.
        marks = marks[np.append([True], ~(is_less[1:] & is_less[:-1]))]
    return marks[::2].copy(), marks[1::2].copy()


def _names(openings: Strings) -> tuple[Ints, Strings]:
    starts = openings.offsets[:-1]
    stops = np.flatnonzero((openings.data == _SPACE) | (openings.data == 0))
    ends = stops[stops.searchsorted(starts)]
    numbers, distinct = intern_spans(openings.data, starts, ends)
    return numbers, Strings.from_spans(openings.data, starts[distinct], ends[distinct])


def _open_elements(is_push: Mask, is_pop: Mask, started: Ints) -> Ints:
    """The element open after each tag is the last one to have been opened at that depth."""
    depth = np.cumsum(is_push.view(np.int8) - is_pop.view(np.int8), dtype=np.int16)
    by_depth = np.argsort(depth, kind="stable")
    pushes = np.flatnonzero(is_push.take(by_depth))
    elements = np.append(np.int32(-1), started.take(by_depth.take(pushes)) - 1)
    current = np.empty(len(depth), np.int32)
    current[by_depth] = np.repeat(elements, np.diff(pushes, prepend=0, append=len(depth)))
    return current
