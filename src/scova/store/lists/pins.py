"""What has the owner pinned to the top of which queries?"""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from scova.errors import UsageError
from scova.pages.routes import page_address
from scova.query.parser import parse
from scova.query.spelling import Spelling, spelling
from scova.store.lists.files import clean_text, editing, read_entries

FILE = "pins.json"
MAX_QUERY_CHARACTERS = 200
MAX_URL_CHARACTERS = 4000
MAX_TITLE_CHARACTERS = 200
MAX_DESCRIPTION_CHARACTERS = 500
_OUTSIDE_SCHEMES = ("http://", "https://", "ftp://", "ftps://")
# A browser does not follow these, so they name only what the index holds.
_INSIDE_SCHEMES = ("file://", "smb://", "sftp://", "s3://")


@dataclass(frozen=True)
class Pin:
    """The title and description show while the URL is outside the index."""

    query: str
    url: str
    title: str = ""
    description: str = ""

    @property
    def address(self) -> str:
        return page_address(self.url)

    @property
    def may_be_outside(self) -> bool:
        return bool(self.title) and self.url.startswith(_OUTSIDE_SCHEMES)


def list_pins(folder: Path) -> list[Pin]:
    """Oldest first, which is also the order in which a query's pins are shown."""
    entries = read_entries(folder, FILE, _is_sound)
    return [Pin(it["query"], it["url"], it.get("title", ""), it.get("description", "")) for it in entries]


def checked_pin(query: str, url: str, title: str = "", description: str = "") -> Pin:
    """As it would be stored. Only a pin with a title keeps a fragment that is no hash route."""
    title = title.strip() and clean_text(title, "title", MAX_TITLE_CHARACTERS)
    description = description.strip() and clean_text(description, "description", MAX_DESCRIPTION_CHARACTERS)
    pin = Pin(clean_text(query, "query", MAX_QUERY_CHARACTERS), _normal(url), title, description)
    if not pin.url.startswith(_OUTSIDE_SCHEMES if title else _OUTSIDE_SCHEMES + _INSIDE_SCHEMES):
        raise UsageError(f"{pin.url!r} cannot be pinned{' with a title' * bool(title)}; give an http, https or ftp URL")
    if description and not title:
        raise UsageError("a pin's description shows under its title; give a title too")
    return pin if title else Pin(pin.query, pin.address)


def add_pin(folder: Path, query: str, url: str, title: str = "", description: str = "") -> Pin:
    """Pinning a URL again changes its title and description, and keeps its place."""
    pin = checked_pin(query, url, title, description)
    key, stored = pin_key(pin.query), {name: value for name, value in asdict(pin).items() if value}
    with editing(folder, FILE, _is_sound) as entries:
        same = [place for place, entry in enumerate(entries) if _is_for(entry, key, pin.url)]
        if same:
            entries[same[0]] = stored | {"query": entries[same[0]]["query"]}
        else:
            entries.append(stored)
    return pin


def remove_pins(folder: Path, query: str, url: str | None = None) -> int:
    """Remove one of a query's pins, or with no URL all of them, and say how many there were."""
    key, only = pin_key(query), None if url is None else _normal(url)
    with editing(folder, FILE, _is_sound) as entries:
        before = len(entries)
        entries[:] = [entry for entry in entries if not _is_for(entry, key, only)]
        return before - len(entries)


def _is_for(entry: Any, key: Spelling, url: str | None) -> bool:
    is_same_url = url is None or page_address(entry["url"]) == page_address(url)
    return is_same_url and pin_key(entry["query"]) == key


def pin_key(query: str) -> Spelling:
    """Queries with the same key have the same pins."""
    if key := spelling(parse(query).root):
        return key
    raise UsageError(f"a pin's query must be plain words, with no exclusion, prefix or wildcard: {query!r}")


def _is_sound(entry: Any) -> bool:
    texts = entry["query"], entry["url"], entry.get("title", ""), entry.get("description", "")
    return all(isinstance(text, str) for text in texts)


def _normal(typed: str) -> str:
    from ada_url import URL

    text = clean_text(typed, "URL", MAX_URL_CHARACTERS)
    try:
        url = URL(text)
    except ValueError:
        raise UsageError(f"{text!r} is not a full URL; give it as a search result shows it") from None
    if url.username or url.password:
        url.username = url.password = ""
    return url.href
