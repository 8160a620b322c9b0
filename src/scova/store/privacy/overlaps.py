"""Where do sources overlap, whose copy of a shared URL is the hit, and what does a private source close to visitors?

A *place* is the address of a folder, and stands for all under it. These decisions need only the manifest.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any
from urllib.parse import quote

from scova.store.manifest import SourceEntry
from scova.store.privacy.addresses import (
    SHARE_SCHEMES,
    address_of,
    folder_url,
    place_named,
    top_of,
    with_and_without_www,
)
from scova.store.privacy.patterns import FolderPatterns, Patterns
from scova.store.privacy.place_sets import PlaceSet, is_in

_LOGINS = ("login", "headers", "cookie")


@dataclass(frozen=True)
class ClosedPlace:
    """What visitors may not find through a public source: all in `places`, and every URL that `holders` have."""

    places: tuple[bytes, ...] = ()
    holders: tuple[SourceEntry, ...] = ()
    ignores_case: bool = False  # as a Windows share does


def settings_of(entry: SourceEntry) -> dict[str, Any]:
    """Those that differ from their defaults."""
    return dict(entry.status.get("settings", {}))


def base_urls(entry: SourceEntry) -> list[str]:
    """What a folder's or listing's URLs start with. Until a crawl has moved them to a new base URL, it may be any."""
    on_disk = folder_url(entry.location) if entry.is_local_folder else None
    return list(dict.fromkeys(filter(None, (entry.base_url, settings_of(entry).get("base_url"), on_disk))))


def places_of(entry: SourceEntry) -> list[bytes]:
    """The main one first. An archive has none, only its URLs."""
    if not entry.is_site:
        return [address_of(url) for url in base_urls(entry) + [entry.location] * entry.is_remote]
    parent, _, last = address_of(entry.location.partition("?")[0]).rpartition(b"/")
    # Until a crawl has shown otherwise, `/hr` is the folder `/hr/`.
    places = [parent + b"/" if not last or b"." in last else b"%s/%s/" % (parent, last)]
    if entry.landing:
        places.insert(0, address_of(entry.landing.partition("?")[0]).rpartition(b"/")[0] + b"/")
    return places


def servers_of(entry: SourceEntry) -> set[bytes]:
    return {top_of(it) for it in (*places_of(entry), *map(address_of, entry.origins))}


def _reach(entry: SourceEntry) -> Iterable[bytes]:
    """Places that between them hold all its URLs."""
    is_unbounded = entry.is_archive or (entry.is_site and (not entry.landing or len(entry.origins) > 1))
    return servers_of(entry) if is_unbounded else places_of(entry)


def precedence(entry: SourceEntry) -> tuple[object, ...]:
    """Of sources that hold one URL, the least gives the hit: private, then published, then the nearest.

    One that follows its files' permissions comes last, since whoever sees another's copy need not see its own.
    """
    place = next(iter(places_of(entry)), b"")
    return bool(entry.permissions), not entry.private, place.startswith(b"file:"), -len(place), entry.id


def rivals(entries: Sequence[SourceEntry], closed: Mapping[str, ClosedPlace]) -> dict[str, list[SourceEntry]]:
    """For each source that may share URLs with others, those others."""
    by_server: dict[bytes, list[tuple[bytes, SourceEntry]]] = {}
    for entry in entries if len(entries) > 1 else ():
        for place in _reach(entry) if entry.files else ():
            by_server.setdefault(top_of(place), []).append((place, entry))
    found: dict[str, dict[str, SourceEntry]] = {}
    for places in by_server.values():
        for (outer, one), (inner, other) in permutations(places, 2):
            if one is not other and inner.startswith(outer):
                if one.id in closed and inner.startswith(closed[one.id].places):
                    continue
                found.setdefault(one.id, {})[other.id] = other
                found.setdefault(other.id, {})[one.id] = one
    return {key: list(others.values()) for key, others in found.items()}


def closures(entries: Sequence[SourceEntry]) -> dict[str, ClosedPlace]:
    """For each source that visitors or some groups may search, if a private one bears on it."""
    private = [(entry, _claimed(entry), servers_of(entry)) for entry in entries if entry.private]
    if not private:
        return {}
    other_names, found = _OtherNames(entries), {}
    if for_groups := [entry for entry, _, _ in private if entry.is_for_groups]:
        names = (other_names.added_to(claimed, entry) for entry, claimed, _ in private)
        all_closed = PlaceSet(set[bytes]().union(*names))
        found = {it.id: closure for it in for_groups if (closure := _closed_inside(it, all_closed)).places}
    for public in entries:
        if public.private:
            continue
        servers, places, holders = servers_of(public), set[bytes](), []
        for entry, claimed, own_servers in private:
            closed = [place for place in claimed if not _spares(entry, place, public)]
            places.update(it for it in other_names.added_to(closed, entry) if top_of(it) in servers)
            if (entry.is_site or entry.is_archive) and len(closed) == len(claimed) and servers & own_servers:
                holders.append(entry)
        if public.is_local_folder:
            places = {it for it in places if any(it.startswith(own) or own.startswith(it) for own in places_of(public))}
        if places or holders:
            found[public.id] = ClosedPlace(tuple(sorted(places)), tuple(holders), public.location.startswith("smb:"))
    return found


def _closed_inside(entry: SourceEntry, all_closed: PlaceSet) -> ClosedPlace:
    """Among private sources the nearest decides, so one is closed only where another starts further in."""
    own = [it for place in (*_claimed(entry), *servers_of(entry)) for it in with_and_without_www(place)]
    starts = [it for place in places_of(entry) or own for it in with_and_without_www(place)]
    ignores_case, reach = entry.location.startswith("smb:"), tuple(own if entry.is_site else starts)
    inside = sorted({place for outer in reach for place in all_closed.inside(outer)})
    places = tuple(place for place in inside if not any(is_in(start, place) for start in (*starts, *_claimed(entry))))
    return ClosedPlace(places, ignores_case=ignores_case)


def is_in_private_place(url: str, entries: Sequence[SourceEntry]) -> bool:
    """Under any of its names, and whatever public source may spare it."""
    other_names = _OtherNames(entries)
    places = (other_names.added_to(_claimed(it), it) for it in entries if it.private)
    return any(place_named(url.partition("?")[0]).startswith(tuple(own)) for own in places)


def _is_published(entry: SourceEntry) -> bool:
    """Is it a folder or share whose files are also under a base URL?"""
    if entry.is_local_folder:
        return len(base_urls(entry)) > 1
    return entry.location.startswith(SHARE_SCHEMES) and bool(base_urls(entry))


def _claimed(private: SourceEntry) -> list[bytes]:
    hosts = settings_of(private).get("hosts", ()) if private.is_site and not _has_login(private) else ()
    places = places_of(private) + [address_of(f"http://{host}/") for host in hosts if "*" not in host]
    places += [address_of(f"{origin}/") for origin in private.status.get("closed_origins", ())]
    return [spelling for place in places for spelling in with_and_without_www(place)]


def _has_login(entry: SourceEntry) -> bool:
    settings = settings_of(entry)
    return any(settings.get(name, "anonymous") != "anonymous" for name in _LOGINS)


def _spares(private: SourceEntry, place: bytes, public: SourceEntry) -> bool:
    """A public source that lies in a private place stays open in two cases.

    The server gives it out with no login, while the private source is what a login sees there. Or the private source
    excludes it.
    """
    inside = (it for own in places_of(public)[: 1 if public.is_site else None] for it in with_and_without_www(own))
    own = next((it for it in inside if it.startswith(place)), None)
    if own is None:
        return False
    if public.is_remote and private.is_remote and _has_login(private):
        return True
    exclude, below = settings_of(private).get("exclude"), quote(own[len(place) :]) + "any%20name"
    if not exclude or own == place:
        return False
    if private.is_local_folder:
        return FolderPatterns(private.location, settings_of(private).get("base_url"), (), exclude).excludes("/" + below)
    top = private.landing or private.base_url or private.location
    url = "/".join(top.split("/", 3)[:3]) + "/" + quote(place[len(top_of(place)) :]) + below
    return Patterns((), exclude, start=private.location, landing=top).excludes(url)


def _symlinks(entry: SourceEntry) -> list[tuple[bytes, bytes]]:
    """The places on disk of each symbolic link and of its target."""
    top = folder_url(entry.location) if entry.symlinks else ""
    return [(place_named(top + link), place_named(top + target)) for link, target in entry.symlinks]


def _linked_to(place: bytes, symlinks: Sequence[tuple[bytes, bytes]]) -> Iterator[bytes]:
    """Where links show this place, or something in it."""
    for link, target in symlinks:
        if target.startswith(place):
            yield link
        elif place.startswith(target):
            yield link + place[len(target) :]


class _OtherNames:
    """A folder with a base URL shows that a place on disk and one on a server are the same. So does a symbolic link."""

    def __init__(self, entries: Sequence[SourceEntry]) -> None:
        published = [entry for entry in entries if _is_published(entry)]
        self._symlinks = [pair for entry in entries for pair in _symlinks(entry)]
        self._disks = (b"file:", *{top_of(address_of(it.location)) for it in published if it.is_remote})
        self._renamings: dict[bytes, list[tuple[bytes, SourceEntry]]] = {}
        for folder in published:
            for old, new in permutations(places_of(folder), 2):
                self._renamings.setdefault(old, []).append((new, folder))
        self._renamed_places = PlaceSet(self._renamings)

    def added_to(self, places: list[bytes], private: SourceEntry) -> set[bytes]:
        # From a server to the disk or share, and from there to wherever that is published.
        disks = self._disks
        known = {*places, *(it for place in places for it in self._renamed(place, private) if it.startswith(disks))}
        on_disk = {place for place in known if place.startswith(disks)}
        on_disk |= {it for place in on_disk for it in _linked_to(place, self._symlinks) if not it.startswith(place)}
        published = (new for place in on_disk for new in self._renamed(place, private))
        return known | on_disk | {it for new in published for it in with_and_without_www(new)}

    def _renamed(self, place: bytes, private: SourceEntry) -> Iterator[bytes]:
        for old in self._renamed_places.around(place):
            yield from (new + place[len(old) :] for new, _ in self._renamings[old])
        for old in self._renamed_places.inside(place):
            if not is_in(place, old):
                yield from (new for new, folder in self._renamings[old] if not _spares(private, place, folder))


def is_wholly_closed(entry: SourceEntry, closure: ClosedPlace) -> bool:
    return any(place.startswith(closure.places) for place in places_of(entry)[:1])


def with_closure_notes(entries: Sequence[SourceEntry], remnants: Sequence[SourceEntry]) -> tuple[SourceEntry, ...]:
    """The entries, with a warning on each public one that visitors cannot find at all."""
    closed = closures([*entries, *remnants])
    note = "visitors cannot find it, since it lies inside a private source; exclude it from that source to open it"
    if remnants:
        note += ", or use `scova remove --reopen` if that source was removed"
    return tuple(
        replace(entry, status=entry.status | {"notes": [*entry.status.get("notes", ()), note]})
        if not entry.private and entry.id in closed and is_wholly_closed(entry, closed[entry.id])
        else entry
        for entry in entries
    )
