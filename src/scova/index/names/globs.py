"""Which of these strings fit a pattern with wildcards?

A glob is UTF-8 in which two bytes that UTF-8 never uses are the wildcards. Its runs between stars must occur in order,
and taking each as early as it can be never loses a match.
"""

import re

import numpy as np

from scova.columns.types import Ints
from scova.index.names.substrings import NOWHERE, Substrings

ANY, ONE = b"\xfd", b"\xfe"

# A character's length by its first byte; none for the end of a string and for the padding.
_WIDTHS = np.repeat(np.array([0, 1, 2, 3, 4, 0], np.int32), [1, 0xBF, 0x20, 0x10, 0x08, 0x08])
_WILDCARDS = re.compile(b"[%b%b]+" % (ANY, ONE))


def glob_of(pattern: str) -> bytes:
    """`?` is a wildcard only in a pattern that has a `*`."""
    text = pattern.replace("\0", "\ufffd").encode(errors="replace")
    return text.replace(b"*", ANY).replace(b"?", ONE) if "*" in pattern else text


def literals(glob: bytes) -> list[bytes]:
    return [piece for piece in _WILDCARDS.split(glob) if piece]


def fitting(strings: Substrings, glob: bytes, among: Ints | None = None) -> Ints:
    """The ascending strings that fit from end to end. `among` ascends too."""
    # `*?a` is `?*a`, so each run but the first can start with something to look for.
    glob = _WILDCARDS.sub(lambda it: ONE * it[0].count(ONE) + ANY * (ANY in it[0]), glob)
    runs = [run for run in (b"\0" + glob + b"\0").split(ANY) if run != b"\0"]
    heads = [run.partition(ONE)[0] for run in runs]
    longest = max(literals(glob), key=len, default=b"")
    if len(longest) > 2 and longest not in heads[0]:
        among = fitting(strings, ANY + longest + ANY, among)

    numbers, reached = among, NOWHERE if among is None else strings.starts.take(among)
    for run, head in zip(runs, heads, strict=True):
        if numbers is not None and not len(numbers):
            break
        starts, ends = _occurrences(strings, head, run[len(head) :], numbers)
        if not len(starts):
            return NOWHERE
        # A run that starts with a NUL starts just before its string.
        starts = starts + np.int32(1) if head[0] == 0 else starts
        if numbers is None:
            owners = strings.owners(starts)
            firsts = np.append([True], owners[1:] != owners[:-1])
            numbers, reached = owners[firsts], ends[firsts]
        else:
            following = starts.searchsorted(reached)
            fits = (following < len(starts)) & (starts.take(following, mode="clip") < strings.starts[1:].take(numbers))
            numbers, reached = numbers[fits], ends.take(following[fits])
    return np.arange(len(strings)) if numbers is None else numbers


def _occurrences(strings: Substrings, head: bytes, rest: bytes, among: Ints | None) -> tuple[Ints, Ints]:
    """Where a run starts and ends, at least in these strings."""
    if head == b"\0":
        starts, text = strings.starts[:-1] - 1, strings.text
    else:
        starts, text = strings.find(head, among), strings.found_text
    ends = starts + np.int32(len(head))
    for wanted in rest:
        if not len(starts):
            break
        found = text.take(ends)
        widths = _WIDTHS.take(found) if wanted == ONE[0] else found == wanted
        ends += widths
        if not widths.all():
            fits = widths.astype(np.bool_)
            starts, ends = starts[fits], ends[fits]
    return starts, ends
