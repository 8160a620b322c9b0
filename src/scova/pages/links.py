"""Where do a page's links lead?"""

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from urllib.parse import quote

import numpy as np

from scova.columns.spans import intern_pairs, intern_spans
from scova.columns.strings import Labels, Strings
from scova.columns.types import Ints, Keys
from scova.pages.attributes import AttributeTable, unescape
from scova.pages.model import Pages

MAX_LINKS_PER_PAGE = 50_000

_LINK_ATTRIBUTES = {"href": ("a", "area"), "src": ("frame", "iframe")}
_FOLLOWED_SCHEMES = ("http://", "https://", "file://")
_INDEX_NAMES = ("/index.html", "/index.htm")
# Most links. Only the folder that one starts from needs resolving: the rest is no dot segment and takes no escapes.
_PLAIN_PATH = re.compile(r"(?P<folder>/|(?:\.\./)*)(?P<rest>(?:[\w-][\w.-]*+/?)++)", re.ASCII)
_BEYOND_ASCII = re.compile("[^\0-\x7f]+")
# Where the Encoding Standard's name means more than Python's codec of that name, or nothing to Python.
_CODECS = {"shift_jis": "cp932", "euc-kr": "cp949", "big5": "big5hkscs", "windows-874": "cp874"}
_CODECS |= {"iso-8859-8-i": "iso-8859-8", "x-mac-cyrillic": "mac-cyrillic", "x-user-defined": "ascii"}


@dataclass(frozen=True, eq=False, repr=False)
class Links:
    """Per link, in document order: its page, its element, and its number in `targets`, which have no fragments."""

    page: Ints
    element: Ints
    target: Ints
    targets: list[str]


def resolve(base: str, reference: str, encoding: str = "UTF-8") -> str | None:
    """The URL that a browser would request from a page in `encoding`, fragment included; None if there is none."""
    if "?" in reference and not reference.isascii() and not encoding.lower().startswith(("utf", "replacement")):
        reference = _with_query_encoded(reference, python_codec(encoding))
    try:
        return _url_joiner()(base, reference)
    except ValueError:
        return None


def python_codec(encoding: str) -> str:
    """For a name in the Encoding Standard."""
    return _CODECS.get(encoding.lower(), encoding)


def url_keys(urls: Sequence[str]) -> Keys:
    """A hash of each URL. A folder and its index page have the same one."""
    return Strings.of([url[: url.rindex("/") + 1] if url.endswith(_INDEX_NAMES) else url for url in urls]).hashes()


def find_links(pages: Pages, attributes: AttributeTable, bases: Sequence[str]) -> Links:
    """The links to http, https and file URLs, but for those that are only a fragment. `bases` are per page."""
    references, opening_reference = _references(pages, attributes)
    element_reference = opening_reference.take(pages.opening)
    element = np.flatnonzero(element_reference >= 0)
    reference, page = element_reference.take(element), pages.page_of_elements(element)
    target, targets = resolve_references(pages, bases, references, page, reference)
    followed = target >= 0
    return Links(page[followed], element[followed], target[followed], targets)


def resolve_references(
    pages: Pages, bases: Sequence[str], references: list[str], page: Ints, reference: Ints
) -> tuple[Ints, list[str]]:
    """Per row of a page and a stored reference: its number among the distinct targets, or -1. Gives those too."""
    # A reference means the same on every page of a folder, unless it has no path, so most are resolved once.
    encodings = pages.encodings.tolist()
    folders = [base[: base.partition("?")[0].rfind("/") + 1] or base for base in bases]
    contexts = Labels.of(f"{encoding} {base}" for encoding, base in zip(encodings * 2, [*folders, *bases], strict=True))
    is_pathless = np.array([text[:1] <= " " or text[0] == "?" for text in references], np.bool_)
    context = contexts.codes[page + len(pages) * is_pathless[reference]]
    pair, firsts = intern_pairs(context, reference)
    pairs = zip(context[firsts].tolist(), reference[firsts].tolist(), strict=True)
    targets = Labels.of(["", *[_target(contexts.names[c], references[r]) for c, r in pairs]])
    return targets.codes[1:].take(pair) - 1, targets.names[1:]


def links_to_follow(pages: Pages, attributes: AttributeTable, links: Links) -> Ints:
    """Each page's first link to each target, in order, leaving out `rel=nofollow`."""
    relations = attributes.named("rel")
    values = Strings.from_spans(pages.openings.data, relations.start, relations.end).tolist()
    refused = np.zeros(len(pages.openings), np.bool_)
    refused[relations.owner] = ["nofollow" in value.lower().split() for value in values]
    allowed = np.flatnonzero(~refused[pages.opening[links.element]])
    firsts = allowed[intern_pairs(links.page[allowed], links.target[allowed])[1]]
    page = links.page.take(firsts)
    rank_in_page = np.arange(len(firsts)) - page.searchsorted(np.arange(len(pages))).take(page)
    return firsts[rank_in_page < MAX_LINKS_PER_PAGE]


def _references(pages: Pages, attributes: AttributeTable) -> tuple[list[str], Ints]:
    """The distinct references without their fragments, and per start tag its number among them, or -1."""
    data = pages.openings.data
    columns = []
    for name, tags in _LINK_ATTRIBUTES.items():
        values = attributes.named(name)
        columns.append(np.stack([values.owner, values.start, values.end])[:, pages.openings_named(tags)[values.owner]])
    owner, start, end = np.concatenate(columns, axis=1)
    hashes = np.flatnonzero(data == ord("#"))
    hashes = np.append(hashes[data[hashes - 1] != ord("&")], [len(data)])
    end = np.minimum(end, hashes[hashes.searchsorted(start)])
    owner, start, end = owner[end > start], start[end > start], end[end > start]
    numbers, firsts = intern_spans(data, start, end)
    opening_reference = np.full(len(pages.openings), -1, np.int32)
    opening_reference[owner] = numbers
    return Strings.from_spans(data, start[firsts], end[firsts]).tolist(), opening_reference


@functools.cache
def _url_joiner() -> Callable[[str, str], str]:
    """Imported late: a search needs `url_keys` from this module, but resolves nothing."""
    from ada_url import join_url

    return join_url


@functools.lru_cache(maxsize=1 << 14)
def _target(context: str, stored_reference: str) -> str:
    if plain := _PLAIN_PATH.fullmatch(stored_reference):
        folder = _target(context, plain["folder"] or "./")
        return folder and folder + plain["rest"]
    encoding, _, base = context.partition(" ")
    url = resolve(base, unescape(stored_reference), encoding)
    return url.partition("#")[0] if url and url.startswith(_FOLLOWED_SCHEMES) else ""


def _with_query_encoded(reference: str, codec: str) -> str:
    """A path is always UTF-8, but a query is in the encoding of its page."""
    before_fragment, hash_sign, fragment = reference.partition("#")
    path, question_mark, query = before_fragment.partition("?")
    query = _BEYOND_ASCII.sub(lambda run: quote(run[0], safe="", encoding=codec, errors="xmlcharrefreplace"), query)
    return path + question_mark + query + hash_sign + fragment
