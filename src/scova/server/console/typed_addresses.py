"""Which page or file does the admin mean by an address, typed in full or as the search page prints it?

These functions run in worker processes, and find only what is in the snapshot that they are given.
"""

import re
from collections.abc import Iterator
from urllib.parse import quote

from scova.crawl.lookup import stored_page
from scova.index.snapshot import Snapshot
from scova.search.ranking.pins import pinned_page
from scova.search.retrievers.names.browsing import entry_at
from scova.server.http.addresses import local_root

_OWN_URL = re.compile(r"/open/([0-9a-f]+)/([^?#]*)")
_AFTER_NAME = " · "
_LIKE_AN_ADDRESS = re.compile(r"[a-z0-9]+://|[\w.-]+(\.[a-z]+|:\d+|\.\d+)/|.* · \S*/", re.IGNORECASE)


def is_address(typed: str) -> bool:
    """Could it be nothing else? `tcp/ip` and `node.js` may be words to search for."""
    return bool(_LIKE_AN_ADDRESS.match(typed))


def page_at(snapshot: Snapshot, typed: str) -> str | None:
    """The URL under which a page is stored."""
    sources = [source.id for source in snapshot.sources]
    found = (stored_page(snapshot.folder, url, sources) for url in _spellings(snapshot, typed) if sources)
    return next((it[1].url for it in found if it and pinned_page(snapshot, it[1].url) is not None), None)


def file_at(snapshot: Snapshot, typed: str) -> str | None:
    """The URL of a file or folder that is found by its name."""
    return next((url for url in _spellings(snapshot, typed) if entry_at(snapshot, url)), None)


def _spellings(snapshot: Snapshot, typed: str) -> Iterator[str]:
    named = [it for it in snapshot.sources if it.entry.name and typed.startswith(it.entry.name + _AFTER_NAME)]
    typed = typed.removeprefix(f"{named[0].entry.name}{_AFTER_NAME}") if named else typed
    roots = {source.id: root for source in named or snapshot.sources if (root := local_root(source))}
    if (own := _OWN_URL.search(typed)) and own[1] in roots:  # where this server opens a local file
        yield roots[own[1]] + own[2]
    if "://" in typed:
        yield typed
        return
    for start in ("https://", "http://", *roots.values()):
        yield start + typed
        yield start + quote(typed, safe="/:", errors="replace")  # It is printed unquoted, so `#` may be in a name.
