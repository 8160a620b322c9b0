"""Which sources does a request to refresh concern? Only those that exist, and that its sender may search."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ada_url import normalize_url

from scova.pages.routes import page_address
from scova.server.http.audience import visible_snapshot
from scova.server.jobs.refreshes import Target
from scova.server.workers.calls import NotFoundError, VisitorRequest
from scova.sources.outcomes import Reason, Skipped
from scova.sources.scope import MAX_URL_CHARS, Scope
from scova.sources.settings.saving import saved_sources
from scova.sources.settings.source import Source
from scova.sources.urls import Speller
from scova.store.manifest import SourceEntry
from scova.store.privacy.addresses import moved, place_named
from scova.store.privacy.overlaps import places_of

_SHOWN_CHARS = 200


def find_targets(asking: tuple[VisitorRequest, list[str], list[str]]) -> list[Target]:
    """For these URLs and these sources. If one is unknown, so is the request. A hidden source is an unknown one."""
    visit, urls, names = asking
    entries = [it.entry for it in visible_snapshot(visit).sources]
    sites = _Sites(Path(visit.folder))
    targets = []
    for name in names:
        if not (named := [Target(name, it.id, it.location) for it in entries if _is_called(it, name.strip())]):
            raise NotFoundError(f"{name[:_SHOWN_CHARS]!r} is no source that this key may search; give its URL or name")
        targets += named
    for url in urls:
        if not (holders := list(_holders(url, entries, sites))):
            raise NotFoundError(f"{url[:_SHOWN_CHARS]!r} is within no source that this key may search")
        targets += holders
    return targets


def _is_called(entry: SourceEntry, name: str) -> bool:
    """By its id, its name, its location, or the URL that it is published at."""
    if name in (entry.id, entry.name):
        return True
    with suppress(ValueError):
        name = normalize_url(name)
    addresses = filter(None, (entry.location, entry.landing, entry.base_url))
    return place_named(name) in map(place_named, addresses)


class _Sites:
    """What the crawler itself goes by, for each site. Their settings are read only if a URL needs them."""

    def __init__(self, index: Path) -> None:
        self._index = index
        self._rules: dict[str, tuple[Scope, Speller]] = {}

    @cached_property
    def _saved(self) -> dict[str, Source]:
        return {source.location: source for source in saved_sources(self._index)}

    def judge(self, entry: SourceEntry, landing: str, url: str) -> tuple[str, Skipped | None] | None:
        """The URL as the site spells it, and why it would not be fetched. None if it is outside the site."""
        if not url.startswith(("http://", "https://")) or not (source := self._saved.get(entry.location)):
            return None
        if entry.id not in self._rules:
            self._rules[entry.id] = Scope(source, landing), Speller(source.ignore_parameters)
        scope, speller = self._rules[entry.id]
        is_start = place_named(url) == place_named(entry.location)
        for spelling in filter(None, [landing] if is_start else [url, moved(url, entry.location, landing)]):
            skipped = scope.judge(spelling := speller.page(spelling))
            if not skipped or skipped.reason is not Reason.OUTSIDE:
                return spelling, skipped
        return None


def _holders(typed: str, entries: list[SourceEntry], sites: _Sites) -> Iterator[Target]:
    try:
        url = normalize_url(page_address(typed.strip()))
    except ValueError:
        return
    if url.startswith("file:") or len(url) > MAX_URL_CHARS:
        return
    for entry in entries:
        if not (entry.is_site and entry.landing):
            # A folder or a file server can only be listed whole. So can a site that has never been read.
            if place_named(url).startswith(tuple(places_of(entry))):
                yield Target(typed, entry.id, entry.location, url)
        elif judged := sites.judge(entry, entry.landing, url):
            spelling, skipped = judged
            refusal = str(skipped.reason) if skipped else ""
            yield Target(typed, entry.id, entry.location, spelling, is_whole=False, refusal=refusal)
