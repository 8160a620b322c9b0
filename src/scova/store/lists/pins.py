"""Which pages has the owner pinned to the top of which queries?"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scova.errors import UsageError
from scova.query.parser import parse
from scova.query.spelling import Spelling, spelling
from scova.store.lists.files import clean_text, editing, read_entries

FILE = "pins.json"
MAX_QUERY_CHARACTERS = 200
MAX_URL_CHARACTERS = 4000


@dataclass(frozen=True)
class Pin:
    query: str
    url: str


def list_pins(folder: Path) -> list[Pin]:
    """Oldest first, which is also the order in which a query's pins are shown."""
    return [Pin(entry["query"], entry["url"]) for entry in read_entries(folder, FILE, _is_sound)]


def add_pin(folder: Path, query: str, url: str) -> Pin:
    """Pin a page, unless it is pinned already. It shows for as long as its URL is in the index."""
    pin = Pin(clean_text(query, "query", MAX_QUERY_CHARACTERS), _normal(url))
    key = pin_key(pin.query)
    with editing(folder, FILE, _is_sound) as entries:
        if not any(entry["url"] == pin.url and pin_key(entry["query"]) == key for entry in entries):
            entries.append({"query": pin.query, "url": pin.url})
    return pin


def remove_pins(folder: Path, query: str, url: str | None = None) -> int:
    """Remove one of a query's pins, or with no URL all of them, and say how many there were."""
    key, only = pin_key(query), None if url is None else _normal(url)
    with editing(folder, FILE, _is_sound) as entries:
        before = len(entries)
        entries[:] = [entry for entry in entries if pin_key(entry["query"]) != key or only not in (None, entry["url"])]
        return before - len(entries)


def pin_key(query: str) -> Spelling:
    """Queries with the same key have the same pins."""
    if key := spelling(parse(query).root):
        return key
    raise UsageError(f"a pin's query must be plain words, with no exclusion, prefix or wildcard: {query!r}")


def _is_sound(entry: Any) -> bool:
    return isinstance(entry["query"], str) and isinstance(entry["url"], str)


def _normal(typed: str) -> str:
    from ada_url import URL

    text = clean_text(typed, "URL", MAX_URL_CHARACTERS)
    try:
        url = URL(text)
    except ValueError:
        raise UsageError(f"{text!r} is not a full URL; give it as a search result shows it") from None
    url.hash = ""
    if url.username or url.password:
        url.username = url.password = ""
    return url.href
