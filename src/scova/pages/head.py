"""What does a page say about itself?"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from scova.columns.strings import Strings
from scova.columns.types import Mask
from scova.pages.attributes import AttributeTable, attributes_of
from scova.pages.directives import OWN_ROBOT_NAME, parse_refresh, robot_directives
from scova.pages.links import resolve
from scova.pages.model import Pages
from scova.text.languages import page_language

MAX_TITLE_BYTES = 1000

_SAMPLE_BYTES, _LEAST_SAMPLE_BYTES, _FURTHER_SAMPLES = 600, 100, 12
# So many letters beyond ASCII, and one in so many bytes, are more than a few names in an English page.
_FOREIGN_LETTERS, _BYTES_PER_FOREIGN_LETTER = 10, 1000


@dataclass
class Head:
    """`base` is the URL that links are resolved against; `refresh` is a delay in seconds and a URL."""

    base: str
    title: str = ""
    language: str = ""
    robots: set[str] = field(default_factory=set)
    canonical: str | None = None
    refresh: tuple[int, str] | None = None


def read_heads(
    pages: Pages, attributes: AttributeTable, urls: Sequence[str], robot_name: str = OWN_ROBOT_NAME
) -> list[Head]:
    heads = read_declarations(pages, attributes, urls, robot_name)
    rows = zip(heads, _titles(pages), _samples(pages), _has_foreign_letters(pages), strict=True)
    for page, (head, title, sample, is_in_doubt) in enumerate(rows):
        root = attributes_of(pages.openings[pages.opening[pages.page_elements[page]]])
        declared = root.get("lang") or root.get("xml:lang") or head.language
        head.language, head.title = page_language(declared, sample), title
        if is_in_doubt and head.language in ("", "en"):
            # The longest block may be a listing, or a paragraph that was not translated.
            verdicts = [head.language, *(page_language(declared, it) for it in _further_samples(pages, page))]
            head.language = max(filter(None, verdicts), key=verdicts.count, default="")
    return heads


def read_declarations(
    pages: Pages, attributes: AttributeTable, urls: Sequence[str], robot_name: str = OWN_ROBOT_NAME
) -> list[Head]:
    """Only what the `base`, `link` and `meta` elements say: no title, and no language worked out."""
    heads = [Head(url) for url in urls]

    def having(tag: str, attribute: str, wanted: Sequence[str] = ()) -> Mask:
        values = attributes.named(attribute)
        owners = values.owner
        if wanted:
            texts = Strings.from_spans(pages.openings.data, values.start, values.end).tolist()
            owners = owners[np.array([text.strip().lower() in wanted for text in texts], np.bool_)]
        chosen = np.zeros(len(pages.openings), np.bool_)
        chosen[owners] = True
        return chosen & pages.openings_named({tag})

    def each(openings: Mask) -> list[tuple[int, dict[str, str]]]:
        """Last first, so that the first of its kind in a page has the last word."""
        elements = np.flatnonzero(openings.take(pages.opening))[::-1] if openings.any() else np.empty(0, np.int64)
        found = zip(pages.page_of_elements(elements).tolist(), pages.opening[elements].tolist(), strict=True)
        return [(page, attributes_of(pages.openings[opening])) for page, opening in found]

    for page, base in each(having("base", "href")):
        heads[page].base = resolve(urls[page], base["href"], pages.encodings[page]) or urls[page]
    for page, link in each(having("link", "rel", ["canonical"]) & having("link", "href")):
        url = resolve(heads[page].base, link["href"], pages.encodings[page])
        heads[page].canonical = url and url.partition("#")[0]
    for page, meta in each(having("meta", "name", ["robots", OWN_ROBOT_NAME, robot_name])):
        heads[page].robots.update(robot_directives(meta.get("content", "")))
    for page, meta in each(having("meta", "http-equiv", ["refresh", "content-language"])):
        if meta["http-equiv"].strip().lower() != "refresh":
            heads[page].language = meta.get("content", "")
        elif refresh := parse_refresh(meta.get("content", "")):
            url = resolve(heads[page].base, refresh[1], pages.encodings[page])
            heads[page].refresh = (refresh[0], url.partition("#")[0]) if url else None
    return heads


def _titles(pages: Pages) -> list[str]:
    """The first `title` that is not an SVG drawing's, or failing that the first `h1`."""
    titles = [""] * len(pages)
    elements = np.append(pages.titles(), pages.elements_named({"h1"}))
    elements = elements[pages.text_end[elements] > pages.text_start[elements]]
    for page, element in zip(pages.page_of_elements(elements).tolist(), elements.tolist(), strict=True):
        if not titles[page]:
            start = pages.text_start.item(element)
            titles[page] = " ".join(_cut(pages, start, pages.text_end.item(element), MAX_TITLE_BYTES).split())
    return titles


def _samples(pages: Pages) -> list[str]:
    """Text around the longest block of each page, which is seldom a menu."""
    samples = []
    lengths, blocks, texts = pages.block_end - pages.block_start, pages.page_blocks.tolist(), pages.page_text.tolist()
    for page in range(len(pages)):
        own = lengths[blocks[page] : blocks[page + 1]]
        longest = pages.block_start.item(blocks[page] + own.argmax()) if len(own) else 0
        start = max(texts[page], min(longest, texts[page + 1] - _SAMPLE_BYTES))
        samples.append(_cut(pages, start, texts[page + 1], _SAMPLE_BYTES))
    return samples


def _has_foreign_letters(pages: Pages) -> list[bool]:
    """Per page. In UTF-8, dashes, quotes and most symbols begin with 0xC2 or 0xE2, and emoji with 0xF0."""
    leads = np.flatnonzero(pages.text > 0xC2)
    firsts = pages.text.take(leads)
    counts = np.diff(leads[(firsts != 0xE2) & (firsts < 0xEF)].searchsorted(pages.page_text))
    return (counts >= np.maximum(np.diff(pages.page_text) / _BYTES_PER_FOREIGN_LETTER, _FOREIGN_LETTERS)).tolist()


def _further_samples(pages: Pages, page: int) -> list[str]:
    """Blocks from all over the page, of those that are long enough to judge."""
    own = slice(pages.page_blocks[page], pages.page_blocks[page + 1])
    starts, ends = pages.block_start[own], pages.block_end[own]
    long = np.flatnonzero(ends - starts >= _LEAST_SAMPLE_BYTES)
    chosen = long[:: len(long) // _FURTHER_SAMPLES + 1].tolist()
    return [_cut(pages, starts.item(block), ends.item(block), _SAMPLE_BYTES) for block in chosen]


def _cut(pages: Pages, start: int, end: int, max_bytes: int) -> str:
    return str(pages.text.data[start : min(end, start + max_bytes)], "utf-8", "ignore")
