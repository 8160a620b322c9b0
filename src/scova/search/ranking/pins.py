"""Which pages has the owner pinned for this query?"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from scova.index.snapshot import Snapshot
from scova.pages.routes import page_address
from scova.query.spelling import Spelling, spelling
from scova.query.tree import And, Filter, Node, Not, Or, walk
from scova.search.fields.filtering import Filtered, passing
from scova.search.page_table import PageTable
from scova.store.lists.files import Watched
from scova.store.lists.pins import FILE, Pin, list_pins, pin_key
from scova.store.privacy.addresses import moved

# In `blend`, the n-th pinned page has this key plus n, counted from 0. No other hit's key is as low.
FIRST_PIN_KEY = -1e12


def pinned(snapshot: Snapshot, root: Node) -> list[int]:
    """Snapshot-wide numbers, in the owner's order, of live pages that pass the query's filters."""
    pins, filters = pins_for(snapshot, root)
    if not pins:
        return []
    found = (pinned_page(snapshot, pin.url) for pin in pins)
    pages, table = dict.fromkeys(page for page in found if page is not None), snapshot.cached(PageTable)
    return [page for page in pages if all(passes(table, page, node) for node in filters)]


def pins_for(snapshot: Snapshot, root: Node) -> tuple[Sequence[Pin], Sequence[Node]]:
    """The query's pins in the owner's order, and the filters that they must pass.

    A pin is for its words alone, with or without filters. A query with an exclusion, a place or a wildcard has none.
    """
    pins_by_key = _pins(snapshot.folder)
    if not pins_by_key:
        return (), ()
    key: Spelling = ()
    filters = []
    for node in _side_by_side(root):
        if words := spelling(node):
            key += words
        elif all(isinstance(part, Filter | And | Or | Not) for part in walk(node)):
            filters.append(node)
        else:
            return (), ()
    return pins_by_key.get(key, ()), filters


def pinned_page(snapshot: Snapshot, url: str) -> int | None:
    """The live page, even if its site has since moved to another scheme, or to or from www."""
    by_url, url = snapshot.cached(PageTable).by_url, page_address(url)
    elsewhere = (moved(url, source.location, origin) for source in snapshot.sources for origin in source.origins)
    return by_url[url] if url in by_url else next((by_url[it] for it in elsewhere if it and it in by_url), None)


def passes(table: Filtered, row: int, node: Node) -> bool:
    if isinstance(node, And | Or):
        return (all if isinstance(node, And) else any)(passes(table, row, child) for child in node.children)
    if isinstance(node, Not):
        return not passes(table, row, node.child)
    return isinstance(node, Filter) and bool(np.all(passing(table, node, np.array([row]))))


def _side_by_side(node: Node) -> list[Node]:
    if isinstance(node, And) and not spelling(node):
        return [part for child in node.children for part in _side_by_side(child)]
    return [node]


def _pins_by_key(folder: Path) -> dict[Spelling, list[Pin]]:
    pins: dict[Spelling, list[Pin]] = {}
    for pin in list_pins(folder):
        pins.setdefault(pin_key(pin.query), []).append(pin)
    return pins


_pins = Watched(FILE, _pins_by_key)
