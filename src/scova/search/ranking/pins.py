"""Which pages has the owner pinned for this query?"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from scova.index.snapshot import Snapshot
from scova.query.spelling import Spelling, spelling
from scova.query.tree import And, Filter, Node, Not, Or, walk
from scova.search.page_table import PageTable
from scova.search.retrievers.words.filters import passing
from scova.store.lists.files import Watched
from scova.store.lists.pins import FILE, list_pins, pin_key
from scova.store.privacy.addresses import moved

# In `blend`, the n-th pinned page has this key plus n, counted from 0. No other hit's key is as low.
FIRST_PIN_KEY = -1e12


def pinned(snapshot: Snapshot, root: Node) -> list[int]:
    """Snapshot-wide numbers, in the owner's order, of live pages that pass the query's filters.

    A pin is for its words alone, with or without filters. A query with an exclusion, a place or a wildcard has none.
    """
    urls_by_key = _pins(snapshot.folder)
    if not urls_by_key:
        return []
    key: Spelling = ()
    filters = []
    for node in _side_by_side(root):
        if words := spelling(node):
            key += words
        elif all(isinstance(part, Filter | And | Or | Not) for part in walk(node)):
            filters.append(node)
        else:
            return []
    if key not in urls_by_key:
        return []
    by_url = snapshot.cached(PageTable).by_url
    found = (by_url[url] if url in by_url else _after_move(snapshot, url, by_url) for url in urls_by_key[key])
    pages = dict.fromkeys(page for page in found if page is not None)
    return [page for page in pages if all(_passes(snapshot, page, node) for node in filters)]


def _after_move(snapshot: Snapshot, url: str, by_url: Mapping[str, int]) -> int | None:
    """The pinned page, if its site has moved to another scheme, or to or from www."""
    urls = (moved(url, source.location, origin) for source in snapshot.sources for origin in source.origins)
    return next((by_url[it] for it in urls if it and it in by_url), None)


def _side_by_side(node: Node) -> list[Node]:
    if isinstance(node, And) and not spelling(node):
        return [part for child in node.children for part in _side_by_side(child)]
    return [node]


def _passes(snapshot: Snapshot, page: int, node: Node) -> bool:
    if isinstance(node, And | Or):
        return (all if isinstance(node, And) else any)(_passes(snapshot, page, child) for child in node.children)
    if isinstance(node, Not):
        return not _passes(snapshot, page, node.child)
    return isinstance(node, Filter) and bool(passing(snapshot, node, np.array([page]))[0])


def _urls_by_key(folder: Path) -> dict[Spelling, list[str]]:
    urls: dict[Spelling, list[str]] = {}
    for pin in list_pins(folder):
        urls.setdefault(pin_key(pin.query), []).append(pin.url)
    return urls


_pins = Watched(FILE, _urls_by_key)
