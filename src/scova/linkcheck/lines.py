"""On which lines of its source does a page have the references that are reported? This runs in a worker.

The first reading keeps no positions. Nor is a page parsed again here: a text search finds the few tags to look at.
"""

import html
import pickle
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

import zstandard

from scova.indexing.fetched import Fetched
from scova.linkcheck.addresses import ADDRESSES, LAZY_BACKGROUNDS, in_attribute, in_style_sheet
from scova.pages.links import python_codec, resolve

STYLE_SHEET = "text/css"

# With more references or places than this, reading every tag is quicker than searching.
_MAX_SEARCHES = 24
_TAG = r"""<(?P<tag>[a-z][^\s/<>]*+)(?P<attributes>(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+)>?"""
_MARKUP = re.compile(rf"<!--.*?(?:-->|\Z)|{_TAG}", re.IGNORECASE | re.DOTALL)
_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|(\S*)))?""", re.ASCII)
_RAW_TEXT_ENDS = {tag: re.compile(rf"</{tag}|\Z", re.IGNORECASE) for tag in ("script", "style", "textarea", "title")}
_PLAIN_PIECE = re.compile(r"[\w./#%-]+", re.ASCII)
_REFRESH_URL = re.compile(r"""[\d.\s]*[;,]?\s*(?:url\s*=\s*)?['"]?([^'"]*)""", re.IGNORECASE)

# For each page's number in its batch: each reference as it is written, and the URL under which that is reported.
Wanted = Mapping[int, Mapping[str, Collection[str]]]


def pack(batch: Sequence[Fetched], encodings: Sequence[str]) -> bytes:
    """What `find_lines` needs of a batch. Of a file, that is only its path."""
    return zstandard.compress(pickle.dumps(list(zip(batch, encodings, strict=True))), -1)


def find_lines(packed: bytes, wanted: Wanted) -> list[tuple[str, str, int]]:
    """Rows of a reported URL, a page, and a line counted from 1."""
    pages: list[tuple[Fetched, str]] = pickle.loads(zstandard.decompress(packed))
    rows = []
    for number, reported in wanted.items():
        page, encoding = pages[number]
        is_plain = encoding == "UTF-8" and all(map(str.isascii, reported))  # Then bytes will do, which is quicker.
        try:
            text = page.read().decode("latin-1" if is_plain else python_codec(encoding), "replace")
        except (OSError, LookupError):  # The link is reported all the same.
            continue
        if "\n" not in text:
            text = text.replace("\r", "\n")
        line, counted = 1, 0
        for written, offset in sorted(_places(page, text, reported), key=lambda place: place[1]):
            line, counted = line + text.count("\n", counted, offset), offset
            rows += [(url, page.url, line) for url in reported[written]]
    return rows


def _places(page: Fetched, text: str, wanted: Collection[str]) -> list[tuple[str, int]]:
    def among_wanted(references: Iterator[tuple[str, int]]) -> list[tuple[str, int]]:
        spelled = ((it.replace("\r\n", "\n"), offset) for it, offset in references)
        return [(it, offset) for it, offset in spelled if it in wanted]

    if page.media_type == STYLE_SHEET:
        return among_wanted(in_style_sheet(text))
    tags = filter(None, (_MARKUP.match(text, start) for start in _likely_tags(text, wanted)))
    found = among_wanted(place for tag in tags for place in _in_tag(page.url, tag))
    counts = Counter(it for it, _ in found)
    # Each is known to be in the page, so one that is found only once is no mere mention.
    is_sure = len(counts) == len(wanted) and not any(counts[it] > 1 and _is_mention(text, at) for it, at in found)
    return found if is_sure else among_wanted(_in_page(page.url, text))


def _is_mention(text: str, offset: int) -> bool:
    """Is the tag at this offset in a comment or a script?"""
    start = text.rfind("<", 0, offset)
    return any(
        (opened := text.rfind(opening, 0, start)) >= 0 and text.find(end, opened, start) < 0
        for opening, end in (("<!--", "-->"), ("<script", "</script"))
    )


def _likely_tags(text: str, wanted: Collection[str]) -> set[int]:
    """Where the tags start that hold a piece of a reference. None are given unless a search is sure of them all."""
    starts: set[int] = set()
    for reference in wanted if len(wanted) <= _MAX_SEARCHES else ():
        piece, at = max(_PLAIN_PIECE.findall(reference), key=len, default=""), -1
        for _ in range(_MAX_SEARCHES):
            if (at := text.find(piece, at + 1)) < 0:
                break
            starts.add(start := max(text.rfind("<", 0, at), 0))
            if text.startswith("<style", start):
                return set()
        else:
            return set()
    return starts


def _in_page(url: str, text: str) -> Iterator[tuple[str, int]]:
    at = 0
    while tag := _MARKUP.search(text, at):
        yield from _in_tag(url, tag)
        at, name = tag.end(), (tag["tag"] or "").lower()
        if name in _RAW_TEXT_ENDS and not tag[0].endswith("/>") and (end := _RAW_TEXT_ENDS[name].search(text, at)):
            if name == "style":
                yield from ((address, at + offset) for address, offset in in_style_sheet(text[at : end.start()]))
            at = end.start()


def _in_tag(url: str, tag: re.Match[str]) -> Iterator[tuple[str, int]]:
    if not tag["tag"]:
        return
    tag_name = tag["tag"].lower()
    own = ("href",) if tag_name in ("a", "area") else ADDRESSES.get(tag_name, ())
    for attribute in _ATTRIBUTE.finditer(tag.string, *tag.span("attributes")):
        name, value = attribute[1].lower(), attribute[2] or attribute[3] or attribute[4] or ""
        if name in own or name == "style" or name in LAZY_BACKGROUNDS:
            # A browser leaves `&copy=1` in an attribute as it is, and so both readings are offered.
            for reading in {value, html.unescape(value), value.replace("&amp;", "&")}:
                yield from ((address, attribute.start()) for address in in_attribute(name, reading))
        elif tag_name == "meta" and name == "content" and "refresh" in tag[0].lower():
            written = _REFRESH_URL.match(html.unescape(value))
            yield (written and resolve(url, written[1])) or "", attribute.start()
