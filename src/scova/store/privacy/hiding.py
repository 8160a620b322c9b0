"""Which of a source's stored URLs does a pending change hide?"""

from collections.abc import Callable
from urllib.parse import unquote

from scova.store.manifest import SourceEntry
from scova.store.privacy.addresses import SHARE_SCHEMES, place_named, share_url
from scova.store.privacy.overlaps import base_urls, settings_of
from scova.store.privacy.patterns import FolderPatterns, Patterns, ServerPatterns
from scova.store.privacy.pending import Pending


def new_patterns(entry: SourceEntry, change: Pending | None) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The include and exclude patterns that its stored URLs have not been held against."""
    settings = settings_of(entry) if change and change.has_new_patterns else {}
    return tuple(settings.get("include", ())), tuple(settings.get("exclude", ()))


def left_out_by(entry: SourceEntry, include: tuple[str, ...], exclude: tuple[str, ...]) -> Callable[[str], bool]:
    """A test of whether a crawl with these patterns would leave a URL out. It takes the URL unquoted."""
    is_allowed = allowed_by(entry, include, exclude)
    start_page = unquote(_landing(entry))
    return lambda url: url != start_page and not is_allowed(url)


def allowed_by(entry: SourceEntry, include: tuple[str, ...], exclude: tuple[str, ...]) -> Callable[[str], bool]:
    """A test of the patterns alone, on an unquoted URL of this source."""
    if entry.is_local_folder or entry.location.startswith(SHARE_SCHEMES):
        for_paths = FolderPatterns if entry.is_local_folder else ServerPatterns
        in_folder = for_paths(entry.location, settings_of(entry).get("base_url"), include, exclude)
        bases = sorted(map(unquote, [*base_urls(entry), share_url(entry.location)]), key=len, reverse=True)

        def is_allowed(url: str) -> bool:
            base = next((base for base in bases if url.startswith(base)), None)
            return base is not None and in_folder.allows(url[len(base) - 1 :].replace("%", "%25"))

        return is_allowed
    patterns = Patterns(include, exclude, start=entry.location, landing=_landing(entry))
    return lambda url: patterns.allows(url.replace("%", "%25"))


def _landing(entry: SourceEntry) -> str:
    return (entry.landing or entry.location) if entry.is_site else ""


def removed_places(change: Pending | None) -> tuple[bytes, ...]:
    """Removing a URL drops every file name under it too."""
    return tuple(map(place_named, change.removed_urls if change else ()))


def is_hidden(entry: SourceEntry, change: Pending | None, url: str) -> bool:
    """For the URL of a stored page."""
    if change is None:
        return False
    patterns = new_patterns(entry, change)
    return url in change.removed_urls or (any(patterns) and left_out_by(entry, *patterns)(unquote(url)))
