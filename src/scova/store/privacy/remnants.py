"""What stays of a removed source, so that its removal shows nothing to visitors?

A *remnant* is a source's entry with no files. It closes what the source closed. That of a public folder keeps what the
folder showed: that a place on disk and one on a server are the same.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from scova.store.manifest import SourceEntry
from scova.store.privacy.addresses import address_of
from scova.store.privacy.overlaps import closures, places_of, settings_of

_PREFIX = "removed-"


def remnant_id(source_id: str) -> str:
    return _PREFIX + source_id


def standing(stored: Iterable[Mapping[str, Any]], sources: Sequence[SourceEntry]) -> list[SourceEntry]:
    """The remnants whose source has not been added again. A private one takes over once it holds something."""
    replaced = {remnant_id(it.id) for it in sources if it.files or not it.private}
    return [SourceEntry(**it) for it in stored if it["id"] not in replaced]


def is_missed(entry: SourceEntry, others: Sequence[SourceEntry]) -> bool:
    """Might visitors or groups find more in the other sources without it?"""
    if entry.private:  # Another private source that closes as much may be on its way out too.
        if any(closures([entry, it]).get(it.id) != closures([it]).get(it.id) for it in others if it.is_for_groups):
            return True
        return any(key != entry.id for key in closures([entry, *(it for it in others if not it.private)]))
    without = closures(others)
    return any(closed != without.get(key) for key, closed in closures([entry, *others]).items() if key != entry.id)


def remnant_of(entry: SourceEntry, held_urls: Iterable[str] | None) -> dict[str, Any]:
    """`held_urls` is None if they cannot be read. An archive, which has no place, then closes its whole servers."""
    places = tuple(places_of(entry))
    status = {
        "settings": settings_of(entry),
        "held_urls": sorted({url for url in held_urls or () if not address_of(url).startswith(places)}),
        "closed_origins": entry.origins if held_urls is None and entry.is_archive else [],
    }
    stored = asdict(replace(entry, id=remnant_id(entry.id), status=status))
    return {name: value for name, value in stored.items() if name not in ("segments", "names", "permissions_file")}
