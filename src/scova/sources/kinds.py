"""Which kinds of source are there, and what can each do?

Only this table knows a kind by its name. It loads no collector, since each brings its own libraries.
"""

import pkgutil
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from scova.sources.job import Job
    from scova.store.manifest import SourceEntry


@dataclass(frozen=True)
class SourceKind:
    """`name` is stored and shown. `collector` is the `module:function` that refreshes such a source."""

    name: str
    collector: str
    # It is recognised by the scheme of a URL, by being a folder, or by the ending of a file's name ("" fits any).
    schemes: tuple[str, ...] = ()
    is_local_folder: bool = False
    endings: tuple[str, ...] = ()

    has_pages: bool = True  # Otherwise its files are found by name alone.
    names_its_pages: bool = False  # Its pages are among the files that it lists by name.
    is_archive: bool = False  # Its pages may have any URLs.
    follows_links: bool = False
    base_url: Literal["refused", "optional", "required"] = "optional"
    can_check_links: bool = False
    anonymous_users: tuple[str, ...] = ()  # A login as one of these does not make it private.

    @property
    def is_remote(self) -> bool:
        return bool(self.schemes)

    def load_collector(self) -> "Callable[[Job], Awaitable[None]]":
        return pkgutil.resolve_name(self.collector)


WEB = SourceKind(
    "web",
    "scova.sources.web.collect:collect",
    schemes=("http", "https"),
    follows_links=True,
    base_url="refused",
    can_check_links=True,
)
_ROWS = (
    WEB,
    SourceKind(
        "folder",
        "scova.sources.trees.folder.collect:collect",
        is_local_folder=True,
        names_its_pages=True,
        can_check_links=True,
    ),
    SourceKind("warc", "scova.sources.trees.warc:collect", endings=(".warc", ".warc.gz"), is_archive=True),
    SourceKind(
        "ftp",
        "scova.sources.trees.ftp.collect:collect_server",
        schemes=("ftp", "ftps"),
        has_pages=False,
        base_url="refused",
        anonymous_users=("anonymous", "ftp"),
    ),
    SourceKind(
        "listing",
        "scova.sources.trees.ftp.collect:collect_listing",
        endings=("",),
        has_pages=False,
        base_url="required",
    ),
)
KINDS = {kind.name: kind for kind in _ROWS}


def known_schemes() -> list[str]:
    return [scheme for kind in KINDS.values() for scheme in kind.schemes]


def kind_of_scheme(scheme: str) -> SourceKind | None:
    return next((kind for kind in KINDS.values() if scheme in kind.schemes), None)


def kind_of_path(path: Path) -> SourceKind:
    """For a path that exists. The longest ending that fits a file decides."""
    if path.is_dir():
        return next(kind for kind in KINDS.values() if kind.is_local_folder)
    name = path.name.lower()
    fitting = {ending: kind for kind in KINDS.values() for ending in kind.endings if name.endswith(ending)}
    return fitting[max(fitting, key=len)]


def with_traits(entry: "SourceEntry") -> "SourceEntry":
    """The entry, with what the readers of an index must know of its kind."""
    kind = KINDS[entry.kind]
    return replace(
        entry, is_local_folder=kind.is_local_folder, is_archive=kind.is_archive, names_its_pages=kind.names_its_pages
    )
