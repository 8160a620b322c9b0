"""Is this page a hit of its own, and which of the URLs that show one page is the hit?

These decisions are the same for every kind of source.
"""

import time
from collections.abc import Callable

from scova.indexing.fetched import ReadPage, Unreadable
from scova.pages.copy_marks import copy_marks
from scova.pages.documents.kinds import Kind, kind_of
from scova.sources.outcomes import Reason, Skipped

NOINDEX_HEADER = Skipped(Reason.NOINDEX, "its X-Robots-Tag header says so")

_MAX_REDIRECT_SECONDS = 10
_MAX_REDIRECT_BULK = 150
# What counts against a copy, the gravest first. Each outweighs all that follow, and the length of any URL.
_NAMES_ANOTHER, _IS_ALIAS, _IS_UNENCRYPTED, _HAS_QUERY = (1 << bit for bit in (20, 19, 18, 17))
# Below those, what each step back from the highest number that a folder may have counts, as in `/docs/15/`.
_EARLIER_NUMBER, _NUMBERS = 1 << 10, 100


def refresh_target(page: ReadPage, spell: Callable[[str], str] = lambda url: url.partition("#")[0]) -> str | None:
    """The other page that its meta refresh leads to, on the web or in a source like its own."""
    own_scheme = page.url[: page.url.find(":") + 1]
    if not page.refresh or not page.refresh[1].startswith(("http://", "https://", own_scheme)):
        return None
    target = spell(page.refresh[1])
    return target if target != page.url else None


def why_left_out(page: ReadPage, refresh: str | None, *, header_says_noindex: bool = False) -> Skipped | None:
    """`refresh` is its `refresh_target`, and the detail of a redirect.

    A meta refresh makes a redirect of a page that has next to nothing to read, and no time to read it. Such a stub
    often says `noindex` too, but its page has moved and is not closed.
    """
    is_stub = page.refresh and page.refresh[0] <= _MAX_REDIRECT_SECONDS and page.stored.bulk <= _MAX_REDIRECT_BULK
    if refresh and is_stub:
        return Skipped(Reason.REDIRECT, refresh)
    if page.noindex:
        return Skipped(Reason.NOINDEX, "its robots meta tag says so")
    if page.unavailable_after is not None and page.unavailable_after <= time.time():
        return Skipped(Reason.NOINDEX, "its unavailable_after date has passed")
    return NOINDEX_HEADER if header_says_noindex else None


def why_unread(document: Unreadable) -> Skipped:
    if document.closed:
        return Skipped(Reason.NOINDEX if document.noindex else Reason.PASSWORD, document.detail)
    return Skipped(Reason.NAME_ONLY if document.is_no_document else Reason.UNREADABLE, document.detail)


def is_found_by_name(media_type: str, document: Unreadable, *, has_old_text: bool) -> bool:
    """A file that has become damaged keeps its last good text instead."""
    is_damaged = document.is_lasting and not (document.closed or has_old_text)
    return document.is_no_document or (is_damaged and kind_of(media_type) is not Kind.PAGE)


def copy_rank(url: str, canonical: str | None = None, *, is_alias: bool = False, start_url: str | None = None) -> int:
    """Of copies, the hit has the least rank, and then the least URL, in whatever order they were read.

    It is the canonical URL, else no alias, else the highest of numbered folders, else the shortest. A site that is
    crawled from `start_url` answers at many spellings: there that URL is the canonical one, and https and a plain path
    come before the last two. Pages of different named versions are never such copies: a search groups them.
    """
    rank = len(url) + _NAMES_ANOTHER * (url != (start_url or canonical or url)) + _IS_ALIAS * is_alias
    if number := copy_marks(url).versions.bare_number:
        rank += _EARLIER_NUMBER * (_NUMBERS - number)
    if start_url:
        rank += _IS_UNENCRYPTED * (not url.startswith("https:")) + _HAS_QUERY * ("?" in url)
    return rank
