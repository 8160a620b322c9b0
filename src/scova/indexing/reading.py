"""How does a worker turn fetched pages into a part, and tell the collector what it found?"""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from turbohtml import Document

from scova.columns.files import write_columns
from scova.columns.spans import mix
from scova.columns.strings import Labels, Strings
from scova.columns.types import Ints
from scova.index.parsed.body import Part
from scova.index.parsed.facts import Facts, field_columns, own_columns
from scova.index.parsed.link_text import find_wordings
from scova.index.parsed.teasers import find_teasers
from scova.index.parsed.tokens import find_tokens
from scova.indexing.fetched import Fetched, ReadPage
from scova.indexing.parsed_page import MetaTags, ParsedPage
from scova.pages.attributes import AttributeTable
from scova.pages.content.overrides import mark
from scova.pages.content.templates.layouts import layout_keys
from scova.pages.directives import OWN_ROBOT_NAME, unavailable_after
from scova.pages.facts.notes import with_notes
from scova.pages.facts.read import PageFacts, read_facts
from scova.pages.further_links import further_links
from scova.pages.head import Head, read_heads
from scova.pages.links import Links, find_links, links_to_follow, url_keys
from scova.pages.markup import tree_of
from scova.pages.model import Pages
from scova.pages.own_values import own_values
from scova.pages.parse import Markup, parse
from scova.store.catalogs.catalog import StoredPage
from scova.store.catalogs.packs import PACK_BYTES, Packed, pack_bodies

SPOOL_NAME = "spool"

_MAX_LINK_TEXT_BYTES = 200
_FEW_FAMILIES = 12
_NAME_BYTES = 8


@dataclass(frozen=True)
class Selectors:
    """The owner's say on what is content, and on the fields to read, each as `NAME=SELECTOR`."""

    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()

    def parse(self, markups: Iterable[Markup | Document]) -> Pages:
        return parse(markups, partial(mark, keep=self.keep, drop=self.drop) if self.keep or self.drop else None)

    def parse_with_facts(self, markups: Sequence[Markup]) -> tuple[Pages, list[PageFacts], dict[str, Labels]]:
        """The last holds the columns of the owner's fields."""
        facts, own = [], []

        def trees() -> Iterator[Document]:
            for markup in markups:
                facts.append(read_facts(tree := tree_of(markup), markup.body))
                if self.fields:
                    own.append(own_values(tree, self.fields))
                yield tree

        return self.parse(trees()), facts, own_columns(own)


@dataclass(frozen=True)
class _Reading:
    part: Part
    attributes: AttributeTable
    heads: list[Head]
    # As they are written, with any site's name.
    titles: list[str]
    links: Links


def read_batch(
    batch: Sequence[Fetched], selectors: Selectors, spool: Path, with_links: bool, robot_name: str = OWN_ROBOT_NAME
) -> list[ReadPage]:
    """Parse HTML, and leave the part in `spool`."""
    name = new_part_name()
    part, pages = make_part(batch, selectors, name, with_links, robot_name)
    write_columns(spool / name, part, durable=False)
    return pages


def new_part_name(machine: str = "") -> str:
    """Short, since each page's row holds it. On a cluster it ends with the machine that has the part."""
    return os.urandom(_NAME_BYTES).hex() + machine


def machine_of(part_name: str) -> str:
    return part_name[2 * _NAME_BYTES :]


def make_part(
    batch: Sequence[Fetched], selectors: Selectors, name: str, with_links: bool, robot_name: str
) -> tuple[Part, list[ReadPage]]:
    bodies = [fetched.read() for fetched in batch]
    reading = _read(batch, bodies, selectors, robot_name)
    pages, facts = reading.part.pages, reading.part.facts
    outlinks = _outlinks(reading) if with_links else [("", "")] * len(batch)
    bulks = page_bulks(reading.part.tokens.page_tokens, pages.page_elements, pages.page_text)
    keys, htmls = facts.url_key.view(np.int64), _packed(bodies, reading.heads, facts.family)
    results = []
    for slot, (fetched, body, head) in enumerate(zip(batch, bodies, reading.heads, strict=True)):
        stored = StoredPage(
            url=fetched.url,
            url_key=keys.item(slot),
            family=facts.family.item(slot),
            bulk=bulks.item(slot),
            part=name,
            slot=slot,
            title=reading.titles[slot],
            media_type=fetched.media_type,
            charset=fetched.charset,
            kind=facts.labels["kind"][slot],
            type=facts.labels["type"][slot],
            size=facts.numbers["size"].item(slot),
            modified=int(fetched.modified or 0),
            nosnippet=facts.nosnippet.item(slot),
            html=htmls[slot],
        )
        text = pages.text.data[pages.page_text.item(slot) : pages.text_end.item(pages.page_elements.item(slot))]
        noindex, nofollow = "noindex" in head.robots, "nofollow" in head.robots
        results.append(
            ReadPage(
                stored,
                digest(body),
                digest(text),
                *outlinks[slot],
                head.canonical,
                head.refresh,
                noindex,
                nofollow,
                unavailable_after(head.robots),
                fetched.unread,
                fetched.scans,
            )
        )
    return reading.part, results


def _packed(bodies: Sequence[bytes], heads: Sequence[Head], families: Ints) -> list[bytes | Packed]:
    """A page that is unlikely to be kept stays apart, or its pack would have to be made again without it."""
    are_apart = ["noindex" in head.robots or head.refresh is not None for head in heads]
    together = [body for body, is_apart in zip(bodies, are_apart, strict=True) if not is_apart]
    # Pages of many layouts gain less from a large pack, and more of them will be read alone, as templates' samples.
    packed = iter(pack_bodies(together, PACK_BYTES // 2 if len(set(families.tolist())) > _FEW_FAMILIES else PACK_BYTES))
    return [body if is_apart else next(packed) for body, is_apart in zip(bodies, are_apart, strict=True)]


def read_stored(stored: Sequence[StoredPage], selectors: Selectors) -> Part:
    """Parse pages of the catalog again."""
    bodies = [page.body for page in stored]
    batch = [
        Fetched(
            page.url,
            body,
            page.media_type,
            page.charset,
            page.modified,
            page.nosnippet,
            page.kind,
            page.type,
            page.size,
        )
        for page, body in zip(stored, bodies, strict=True)
    ]
    return _read(batch, bodies, selectors).part


def page_bulks(page_tokens: Ints, page_elements: Ints, page_text: Ints) -> Ints:
    """From the offsets of each page's tokens, elements and text. See `indexing.plan`."""
    return np.diff(page_tokens) + np.diff(page_elements) + np.diff(page_text) // 8


def digest(data: bytes | memoryview) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def _read(
    batch: Sequence[Fetched], bodies: Sequence[bytes], selectors: Selectors, robot_name: str = OWN_ROBOT_NAME
) -> _Reading:
    markups = [Markup(body, fetched.charset) for fetched, body in zip(batch, bodies, strict=True)]
    pages, stated, own_labels = selectors.parse_with_facts(markups)
    attributes = AttributeTable(pages.openings)
    urls = [fetched.url for fetched in batch]
    heads = read_heads(pages, attributes, urls, robot_name)
    links = find_links(pages, attributes, [head.base for head in heads])
    hosts = Strings.of([url.split("/", 3)[2] for url in urls]).hashes()
    metas = MetaTags(pages)
    parsed = [ParsedPage(*page, metas) for page in zip(batch, bodies, heads, stated, range(len(batch)), strict=True)]
    labels, texts, numbers = field_columns(parsed)
    facts = Facts(
        id=np.full(len(batch), -1, np.int64),
        url_key=url_keys(urls),
        nosnippet=np.array([page.nosnippet for page in parsed], bool),
        links=np.bincount(links.page, minlength=len(batch)).astype(np.int32),
        family=mix(hosts + layout_keys(pages).view(np.uint64)).view(np.int64),
        labels=labels | own_labels,
        texts=texts,
        numbers=numbers,
    )
    pages = with_notes(pages, attributes, [page.notes for page in parsed])
    tokens, forms = find_tokens(pages)
    is_dated = np.array([page.facts.date is not None for page in parsed], np.bool_)
    teasers = find_teasers(pages, links, urls, [head.title for head in heads], is_dated)
    part = Part(pages, facts, tokens, forms, find_wordings(pages, tokens, links, facts.url_key), teasers)
    return _Reading(part, attributes, heads, [page.written_title for page in parsed], links)


def _outlinks(reading: _Reading) -> list[tuple[str, str]]:
    pages, links = reading.part.pages, reading.links
    is_web = np.array([target.startswith("http") for target in links.targets], np.bool_)
    is_worded = np.array([not target.endswith((".html", ".htm", "/")) for target in links.targets], np.bool_)
    followed = links_to_follow(pages, reading.attributes, links)
    followed = followed[is_web.take(links.target.take(followed))]
    targets = links.target.take(followed)
    urls, texts = np.array(links.targets, object).take(targets).tolist(), [""] * len(followed)
    worded = np.flatnonzero(is_worded.take(targets))
    for place, element in zip(worded.tolist(), links.element[followed[worded]].tolist(), strict=True):
        text = pages.text.data[pages.text_start.item(element) : pages.text_end.item(element)]
        texts[place] = str(text[:_MAX_LINK_TEXT_BYTES], "utf-8", "ignore").replace("\n", " ").strip()
    outlinks = []
    bounds = pairwise(links.page.take(followed).searchsorted(np.arange(len(pages) + 1)).tolist())
    for (start, end), more in zip(bounds, further_links(pages, [head.base for head in reading.heads]), strict=True):
        own = list(dict.fromkeys(urls[start:end] + more)) if more else urls[start:end]
        outlinks.append(("\n".join(own), "\n".join(texts[start:end] + [""] * (len(own) - (end - start)))))
    return outlinks
