"""What do templates and judges need to know of a batch of pages, worked out once?"""

from functools import cached_property
from typing import cast

import numpy as np

from scova.columns.spans import found_in, hash_spans, intern_pairs, mix, offsets_of
from scova.columns.strings import Strings
from scova.columns.types import Ints, Keys, Mask
from scova.pages.attributes import AttributeTable
from scova.pages.content.blocks import blocks_within, ends_sentence, link_cover, zones_of
from scova.pages.model import Pages


def among(keys: Keys, known: Keys) -> Mask:
    return found_in(np.sort(known), keys)


def pages_with(groups: Ints, page: Ints, count: int = 0) -> Ints:
    """Per group: on how many pages it occurs."""
    return np.bincount(groups[intern_pairs(groups, page)[1]], minlength=count)


class BlockSums:
    """A number per block, summed over any range of blocks in one step."""

    def __init__(self, values: Ints | Mask) -> None:
        self._running = offsets_of(cast(Ints, values))

    def within(self, first: Ints, last: Ints) -> Ints:
        return self._running.take(last) - self._running.take(first)


class Survey:
    def __init__(self, pages: Pages) -> None:
        self.pages = pages
        self.attributes = AttributeTable(pages.openings)
        is_link = self.attributes.having("href") & pages.openings_named(["a"])
        self.sizes = pages.block_end - pages.block_start
        self.link_elements = np.flatnonzero(is_link.take(pages.opening))
        self.link_bytes, self.link_counts = link_cover(pages, self.link_elements)
        # Links in code are code.
        is_text = ~pages.openings_named(["pre"]).take(pages.opening.take(pages.block_element))
        self.link_bytes *= is_text
        self.link_counts *= is_text
        self.zones = zones_of(pages, self.link_bytes, self.link_counts)

    @cached_property
    def bodies(self) -> Ints:
        """Per page: its first `body` element, or -1 for a frameset."""
        elements = self.pages.elements_named(["body"])[::-1]
        bodies = np.full(len(self.pages), -1)
        bodies[self.pages.page_of_elements(elements)] = elements
        return bodies

    @cached_property
    def size(self) -> BlockSums:
        return BlockSums(self.sizes)

    @cached_property
    def linked(self) -> BlockSums:
        return BlockSums(self.link_bytes)

    @cached_property
    def links(self) -> BlockSums:
        return BlockSums(self.link_counts)

    @cached_property
    def link_starts(self) -> Ints:
        return self.pages.text_start.take(self.link_elements)

    @cached_property
    def statements(self) -> BlockSums:
        """Blocks that are no part of a row of links: sentences, the page's heading, code, cells and definitions."""
        pages = self.pages
        is_structured = pages.openings_named(["h1", "pre", "td", "th", "dt", "dd"])
        return BlockSums(ends_sentence(pages) | is_structured.take(pages.opening.take(pages.block_element)))

    @cached_property
    def is_h1(self) -> Mask:
        return self.pages.openings_named(["h1"]).take(self.pages.opening.take(self.pages.block_element))

    @cached_property
    def h1s(self) -> BlockSums:
        return BlockSums(self.is_h1)

    @cached_property
    def names(self) -> Keys:
        """Per distinct start tag: a hash of its class and id, or 0 if it has neither."""
        return mix(self._value_hashes("class")) + self._value_hashes("id")

    @cached_property
    def is_landmark(self) -> Mask:
        """Per distinct start tag: does HTML or ARIA define it as something around the content?"""
        roles = self._has_role("navigation", "banner", "contentinfo", "complementary", "search")
        return roles | self.pages.openings_named(["nav", "aside", "footer"])

    @cached_property
    def main(self) -> tuple[Ints, Ints]:
        """Per page: the blocks from its first to its last `main` element or role; none if it declares none."""
        pages = self.pages
        elements = np.flatnonzero((self._has_role("main") | pages.openings_named(["main"])).take(pages.opening))
        first, last = blocks_within(pages, elements)
        filled = last > first
        page = pages.page_of_elements(elements[filled])
        main_first, main_last = np.full(len(pages), len(self.sizes)), np.zeros(len(pages), np.int64)
        np.minimum.at(main_first, page, first[filled])
        np.maximum.at(main_last, page, last[filled])
        return np.minimum(main_first, main_last), main_last

    @cached_property
    def _roles(self) -> Keys:
        return self._value_hashes("role")

    def _has_role(self, *roles: str) -> Mask:
        openings = np.flatnonzero(self._roles)
        found = np.zeros(len(self._roles), np.bool_)
        found[openings] = among(self._roles[openings], Strings.of(roles).hashes())
        return found

    def _value_hashes(self, attribute: str) -> Keys:
        values = self.attributes.named(attribute)
        hashes = np.zeros(len(self.pages.openings), np.uint64)
        hashes[values.owner] = hash_spans(self.pages.openings.data, values.start, values.end)
        return hashes
