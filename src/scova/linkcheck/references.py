"""What does each page of a batch refer to, and which places in it can a fragment name? This runs in a worker."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote, unquote

import numpy as np
import turbohtml

from scova.columns.spans import group, hash_spans, intern_pairs, mix, ranges
from scova.columns.strings import Labels, Strings
from scova.columns.types import Ints, Keys
from scova.indexing.fetched import Fetched
from scova.linkcheck.addresses import ADDRESSES, LAZY_BACKGROUNDS, in_attribute, in_tag
from scova.linkcheck.lines import STYLE_SHEET, pack
from scova.pages.attributes import AttributeTable, attributes_of, escape, unescape
from scova.pages.head import Head, read_declarations
from scova.pages.links import resolve, resolve_references
from scova.pages.model import Pages
from scova.pages.parse import Markup, parse
from scova.pages.routes import split_route

_LINKING_TAGS = ("a", "area")
_KEPT_IN_FRAGMENT = bytes(code for code in range(0x21, 0x7F) if chr(code) not in '"<>`')
_IS_PLAIN_FRAGMENT = re.compile(r"[\w.,()\[\]:;=@/*+$'-]*", re.ASCII).fullmatch
_NOT_IN_URL = str.maketrans("", "", "\t\n\r")


@dataclass(frozen=True)
class References:
    """One row for each way in which a page writes a reference. Fragment 0 is none, or one that needs no anchor.

    A fragment names a place as it is spelled or, failing that, unescaped, so each has two `fragment_names`.
    `malformed` pairs a page with a reference that is no URL, and `forwarding` are the pages with a meta refresh.
    `packed` lets `lines.find_lines` read the pages again; it is empty for rendered pages, whose lines are in no file.
    """

    pages: list[str]
    page: Ints
    target: Ints
    fragment: Ints
    written: Ints
    texts: Strings
    targets: list[str]
    fragments: Strings
    fragment_names: tuple[Keys, Keys]
    anchors: Keys
    malformed: list[tuple[int, str]]
    forwarding: list[str]
    packed: bytes


def anchor_keys(pages: Keys, names: Keys) -> Keys:
    """One key for a named place, from the hashes of the page's URL and of the name."""
    return mix(mix(pages.copy()) + names)


def find_references(batch: Sequence[Fetched], is_rendered: bool = False) -> References:
    """On pages that a browser has rendered, a hash route is part of a link's target."""
    pages = parse([_markup(fetched) for fetched in batch], _style_into_attribute)
    attributes = AttributeTable(pages.openings)
    urls = [fetched.url for fetched in batch]
    heads = read_declarations(pages, attributes, urls)
    page, written, texts = _written(pages, attributes, heads)

    parts = list(map(split_route, texts)) if is_rendered else [text.partition("#") for text in texts]
    addresses = Labels.of(address for address, _, _ in parts)
    fragments = Labels.of(["", *(_spelled(fragment) for _, _, fragment in parts)])
    address, fragment = addresses.codes[written], fragments.codes[1:][written]
    bases = [head.base for head in heads]
    stored = [escape(text) if "&" in text else text for text in addresses.names]
    target, targets = resolve_references(pages, bases, stored, page, address)

    unresolved = set(zip(page[target < 0].tolist(), written[target < 0].tolist(), strict=True))
    malformed = [(p, texts[w]) for p, w in unresolved if not resolve(bases[p], parts[w][0])]
    page, target, fragment, written = (column[target >= 0] for column in (page, target, fragment, written))
    if is_rendered:
        pairs = zip(target.tolist(), written.tolist(), strict=True)
        routed = Labels.of(targets[number] + _routed(parts[text][1]) for number, text in pairs)
        target, targets = routed.codes, routed.names
    rows = intern_pairs(page, written)[1]
    # Anchors are hashed as they are stored.
    spelled = [escape(name) if "&" in name else name for name in fragments.names]
    unescaped = [
        escape(unquote(name)) if "%" in name else it for name, it in zip(fragments.names, spelled, strict=True)
    ]
    return References(
        pages=urls,
        page=page[rows].astype(np.int32),
        target=target[rows],
        fragment=fragment[rows],
        written=written[rows].astype(np.int32),
        texts=Strings.of(texts),
        targets=targets,
        fragments=Strings.of(fragments.names),
        fragment_names=(Strings.of(spelled).hashes(), Strings.of(unescaped).hashes()),
        anchors=_anchors(pages, attributes, Strings.of(urls).hashes()),
        malformed=malformed,
        forwarding=[url for url, head in zip(urls, heads, strict=True) if head.refresh and head.refresh[1] != url],
        packed=b"" if is_rendered else pack(batch, pages.encodings.tolist()),
    )


def _markup(fetched: Fetched) -> Markup:
    body = fetched.read()
    if fetched.media_type == STYLE_SHEET:
        return Markup(f'<p style="{html.escape(body.decode("utf-8-sig", "replace"))}">')
    return Markup(body, fetched.charset)


def _style_into_attribute(document: turbohtml.Document) -> None:
    """The parse empties `style` elements, but keeps attributes."""
    assert document.root is not None
    for element in document.root.iter_elements(("style",)):
        element.attrs["style"] = element.text


def _written(pages: Pages, attributes: AttributeTable, heads: Sequence[Head]) -> tuple[Ints, Ints, list[str]]:
    """Rows of a page and a reference as it is written there, by its number in the list."""
    data, hrefs = pages.openings.data, attributes.named("href")
    is_link = pages.openings_named(_LINKING_TAGS)[hrefs.owner]
    stored = Strings.from_spans(data, hrefs.start[is_link], hrefs.end[is_link]).tolist()
    others = list(_other_references(pages, attributes))
    texts = [unescape(text) if "&" in text else text for text in stored] + [text for _, text in others]
    owners = np.append(hrefs.owner[is_link], np.array([owner for owner, _ in others], np.int64))

    by_owner, offsets = group(owners, len(pages.openings))
    counts = np.diff(offsets)
    elements = np.flatnonzero(counts.take(pages.opening))
    openings = pages.opening[elements]
    page = np.repeat(pages.page_of_elements(elements), counts[openings])
    written = by_owner[ranges(offsets[openings], counts[openings])]

    refreshes = {number: head.refresh[1] for number, head in enumerate(heads) if head.refresh}
    page = np.append(page, np.array(list(refreshes), np.int64))
    written = np.append(written, np.arange(len(refreshes)) + len(texts))
    return page, written, texts + list(refreshes.values())


def _other_references(pages: Pages, attributes: AttributeTable) -> Iterator[tuple[int, str]]:
    """All that is not a link, each with its start tag."""
    for opening in np.flatnonzero(pages.openings_named(ADDRESSES)).tolist():
        tag = pages.tag_names[pages.opening_tag[opening]]
        yield from ((opening, it) for it in in_tag(tag, attributes_of(pages.openings[opening])))
    for name in ("style", *LAZY_BACKGROUNDS):
        values = attributes.named(name)
        texts = Strings.from_spans(pages.openings.data, values.start, values.end).tolist() if len(values.owner) else []
        for opening, text in zip(values.owner.tolist(), texts, strict=True):
            if name != "style" or "(" in text or "@" in text:
                yield from ((opening, it) for it in in_attribute(name, unescape(text)))


def _routed(route: str) -> str:
    """As a browser's address bar has it."""
    return quote(route, _KEPT_IN_FRAGMENT)


def _spelled(fragment: str) -> str:
    """As a browser's address bar has it; empty if it needs no anchor, or is a route that a script reads."""
    fragment = fragment.partition(":~:")[0]
    if not _IS_PLAIN_FRAGMENT(fragment):
        fragment = quote(fragment.rstrip(" \t\n\r\f").translate(_NOT_IN_URL), _KEPT_IN_FRAGMENT)
    return "" if fragment.startswith(("!", "/")) or fragment.lower() == "top" else fragment


def _anchors(pages: Pages, attributes: AttributeTable, page_keys: Keys) -> Keys:
    """Any element's `id`, and the `name` of an `a`."""
    keys = []
    for name in ("id", "name"):
        values = attributes.named(name)
        hashes, has_one = np.zeros(len(pages.openings), np.uint64), np.zeros(len(pages.openings), np.bool_)
        hashes[values.owner] = hash_spans(pages.openings.data, values.start, values.end)
        has_one[values.owner] = True if name == "id" else pages.openings_named({"a"})[values.owner]
        elements = np.flatnonzero(has_one.take(pages.opening))
        keys.append(anchor_keys(page_keys[pages.page_of_elements(elements)], hashes[pages.opening[elements]]))
    return np.concatenate(keys)
