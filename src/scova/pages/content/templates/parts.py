"""How is a page taken apart from the top, and how is the same place recognised on another page?

The parts of an element are its children that wrap whole blocks, and the blocks that lie loose between them. A walk
starts with the parts of `body` and opens only those that it is told to, so it seldom visits the bulk of a page.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from scova.columns.spans import covered, hash_spans, intern_keys, mix, ranges
from scova.columns.types import Ints, Keys, Mask
from scova.pages.content.blocks import blocks_within
from scova.pages.content.templates.survey import Survey

MAX_DEPTH = 16
# Longer text adds nothing to a part's identity.
_OPENING_BYTES = 96


class Address(IntEnum):
    """The ways to say where a part is. Each includes the tags on the way down to it."""

    NAME = 0  # By its class and id, and failing those its parent's.
    TEXT = 1  # By the words that it opens with.
    FROM_START = 2  # By its number among like siblings, and that of each of its ancestors.
    FROM_END = 3


@dataclass(frozen=True, eq=False, repr=False)
class Parts:
    """One level of a walk, in document order. `element` is -1 for a loose block."""

    page: Ints
    element: Ints
    first: Ints
    last: Ints
    named: Mask
    # The tags from `body` down to the part; and a row of keys for each Address.
    path: Keys
    parent_path: Keys
    addresses: Keys

    def blocks(self, chosen: Mask) -> Ints:
        return ranges(self.first[chosen], (self.last - self.first)[chosen])


# Gives the parts that are chrome, and the parts to open.
Visitor = Callable[[Parts], tuple[Mask, Mask]]


def walk(survey: Survey, page_numbers: Ints, visit: Visitor) -> None:
    pages = survey.pages
    tag_keys = pages.tag_names.hashes()
    opened = np.unique(survey.bodies[page_numbers])
    opened = opened[opened >= 0]
    # The classes of `body` describe the page, not the place.
    paths, routes, parent_names = np.zeros((3, len(opened)), np.uint64)
    for _ in range(MAX_DEPTH):
        if not len(opened):
            return
        owner, element, first, last = _parts_of(survey, opened)
        opening, is_element = pages.opening.take(element), element >= 0
        tags = tag_keys.take(pages.opening_tag.take(opening)) * is_element
        names = survey.names.take(opening) * is_element
        path = chain(paths.take(owner), tags)
        kind = chain(chain(routes.take(owner), tags), names)
        from_start, from_end = _numbers(owner, kind)
        starts = pages.block_start.take(first)
        text = hash_spans(pages.text, starts, starts + np.minimum(survey.sizes.take(first), _OPENING_BYTES))
        name = np.where(names != 0, names, ~parent_names.take(owner))
        addresses = np.stack([chain(path, name), chain(path, text), chain(kind, from_start), chain(kind, ~from_end)])
        page = pages.page_of_elements(opened).take(owner)

        chrome, wanted = visit(Parts(page, element, first, last, names != 0, path, paths.take(owner), addresses))

        # Chrome is not counted, so a banner that only some pages have moves nothing.
        rest = np.flatnonzero(~chrome)
        route = chain(routes.take(owner), tags)[rest]
        route = chain(route, _numbers(owner[rest], route)[0])
        going_on = (wanted & is_element & (last - first > 1))[rest]
        rest, routes = rest[going_on], route[going_on]
        opened, paths, parent_names = element[rest], path[rest], names[rest]


def _parts_of(survey: Survey, parents: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Per part: its parent's place in `parents`, its element, and its range of blocks."""
    pages = survey.pages
    is_parent = np.zeros(len(pages.parent) + 1, np.bool_)
    is_parent[parents] = True
    descendants = np.flatnonzero(covered(parents, pages.end.take(parents), len(pages.parent)))
    children = descendants[is_parent.take(pages.parent.take(descendants))]
    first, last = blocks_within(pages, children)
    filled = last > first
    children, first, last = children[filled], first[filled], last[filled]
    parent_first, parent_last = blocks_within(pages, parents)
    count = len(pages.block_start)
    loose = np.flatnonzero(covered(parent_first, parent_last, count) & ~covered(first, last, count))
    first = np.append(first, loose)
    order = first.argsort(kind="stable")
    first = first.take(order)
    element = np.append(children, np.full(len(loose), -1)).take(order)
    return parent_first.searchsorted(first, "right") - 1, element, first, np.append(last, loose + 1).take(order)


def chain(keys: Keys, more: Keys) -> Keys:
    return mix(mix(keys + np.uint64(1)) ^ more)


def _numbers(owner: Ints, kind: Keys) -> tuple[Keys, Keys]:
    """Each part's number among the parts of its kind and owner, from the start and from the end."""
    groups = intern_keys(chain(kind, owner.astype(np.uint64)))[0]
    counts = np.bincount(groups)
    from_start = np.empty(len(groups), np.int64)
    from_start[groups.argsort(kind="stable")] = np.arange(len(groups)) - np.repeat(counts.cumsum() - counts, counts)
    return from_start.view(np.uint64), (counts.take(groups) - 1 - from_start).view(np.uint64)
