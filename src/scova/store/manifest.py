"""Which files make up the index right now? Replacing `manifest.json` is the one commit point."""

import contextlib
import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from scova.columns.layout import LAYOUT, OutdatedIndexError
from scova.errors import StorageError
from scova.store.replacing import replace_file

# Of the manifest and the catalogs. A new one needs steps in `store.catalogs.migrations`.
FORMAT = 2
MANIFEST_NAME = "manifest.json"
SOURCES_NAME = "sources"
DERIVED_SUFFIX = ".columns"


@dataclass(frozen=True)
class SegmentEntry:
    """A segment's files, in its source's folder, and what the next writer needs to know without opening them."""

    body: str
    weights: str
    live: str | None
    # The range of catalog rows that its pages come from.
    first_id: int
    last_id: int
    pages: int
    live_pages: int
    words: int
    links: int
    # A measure of the memory that building it takes; see `indexing.plan`.
    bulk: int
    families: list[int]
    origins: list[str]
    # Names the templates that it was weighed with.
    templates_digest: str = ""
    # Whether that was at the end of a crawl, with the link text of the whole source.
    settled: bool = False
    # Whether each page was weighed as if it had no neighbours, since not everybody may see those.
    is_isolated: bool = False
    # The larger model's file of vectors, that model's digest, and the `templates_digest` of the chunks that it read.
    vectors: str | None = None
    vectors_model: str = ""
    vectors_templates: str = ""

    @property
    def files(self) -> list[str]:
        return [name for name in (self.body, self.weights, self.live, self.vectors) if name]

    @property
    def has_vectors(self) -> bool:
        """Other templates make other chunks, which the old vectors do not fit."""
        return bool(self.vectors) and self.vectors_templates == self.templates_digest

    def with_vectors(self, name: str | None, model: str) -> "SegmentEntry":
        templates = self.templates_digest if name else ""
        return replace(self, vectors=name, vectors_model=model, vectors_templates=templates)


@dataclass(frozen=True)
class SourceEntry:
    """Holds no secret. Every catalog row up to `last_id` is in a segment or was dropped."""

    id: str
    location: str
    kind: str
    private: bool = False
    base_url: str | None = None
    # Where its pages are published, as `scheme://host[:port]`.
    origins: list[str] = field(default_factory=list)
    segments: tuple[SegmentEntry, ...] = ()
    names: list[str] = field(default_factory=list)
    last_id: int = 0
    # The keep and drop selectors that its segments were parsed with.
    selectors: list[list[str]] = field(default_factory=lambda: [[], []])
    # The owner's fields that they were read for, each as `NAME=SELECTOR`.
    own_fields: list[str] = field(default_factory=list)
    status: dict[str, Any] = field(default_factory=dict)
    # Where the start URL of a web source led.
    landing: str | None = None
    # Of its derived files; 0 while it waits to be upgraded.
    layout: int = LAYOUT
    # What its kind is like; see `sources.kinds`.
    is_local_folder: bool = False
    is_archive: bool = False
    names_its_pages: bool = False
    # Of a local folder: the path of each symbolic link and of its target, from the top and quoted as in a URL.
    symlinks: list[list[str]] = field(default_factory=list)
    # Who may read each of its files, if it follows their own permissions.
    permissions_file: str | None = None

    @property
    def is_weighed(self) -> bool:
        """Has every segment its weights? Only then can it be published."""
        return all(segment.weights for segment in self.segments)

    @property
    def name(self) -> str:
        """What the owner wants visitors to see it called, as last saved; empty if nothing."""
        return str(self.status.get("settings", {}).get("name", ""))

    @property
    def groups(self) -> Sequence[str]:
        """Who may find it if it is private, as last saved."""
        return tuple(self.status.get("settings", {}).get("groups", ()))

    @property
    def permissions(self) -> Sequence[str]:
        """If it follows its files' own permissions, the lines that map the server's groups, as last saved."""
        return tuple(self.status.get("settings", {}).get("permissions", ()))

    @property
    def is_for_groups(self) -> bool:
        """It is private, but somebody besides the admin may find things in it."""
        return self.private and bool(self.groups or self.permissions)

    @property
    def is_remote(self) -> bool:
        """Its location is a URL, and not a path."""
        return "://" in self.location

    @property
    def is_site(self) -> bool:
        return self.location.startswith(("http://", "https://"))

    @property
    def files(self) -> list[str]:
        others = [*self.names, *filter(None, [self.permissions_file])]
        return [name for segment in self.segments for name in segment.files] + others


@dataclass(frozen=True)
class Manifest:
    generation: int = 0
    sources: tuple[SourceEntry, ...] = ()


def source_id(location: str) -> str:
    """Visitors may see it, so it tells nothing of a local path."""
    return hashlib.sha256(os.fsencode(location)).hexdigest()[:12]


def source_folder(index: Path, identifier: str) -> Path:
    return index / SOURCES_NAME / identifier


def new_file_name(role: str) -> str:
    """No name is used twice, so a name stands for its content."""
    return f"{role}-{os.urandom(8).hex()}{DERIVED_SUFFIX}"


class DamagedManifestError(StorageError):
    """The catalogs are there, but not the list of what was published."""

    def __str__(self) -> str:
        return f"{self.args[0] / MANIFEST_NAME} is missing or damaged; run `scova reindex` to rebuild the index"


class NoIndexError(StorageError):
    def __str__(self) -> str:
        return f"there is no index in {self.args[0]}; make one with `scova crawl SOURCE`, or name another with --index"


def as_outdated(entry: SourceEntry) -> SourceEntry:
    """The same source with no derived files, which an upgrade will make again."""
    return replace(entry, segments=(), names=[], permissions_file=None, last_id=0, layout=0)


def is_outdated(index: Path) -> bool:
    return _read(index)[1]


def read_manifest(index: Path, *, outdated: bool = False) -> Manifest:
    """Raises OutdatedIndexError if the index needs an upgrade, unless `outdated` asks for its sources all the same."""
    manifest, needs_upgrade = _read(index)
    if needs_upgrade and not outdated:
        raise OutdatedIndexError(index / MANIFEST_NAME)
    return manifest


def _read(index: Path) -> tuple[Manifest, bool]:
    try:
        stored = json.loads((index / MANIFEST_NAME).read_bytes())
        if stored["format"] > FORMAT:
            raise StorageError(
                f"the index in {index} has format {stored['format']}, and this Scova reads up to {FORMAT}; "
                "upgrade Scova"
            )
        sources = tuple(_source(source, stored["format"]) for source in stored["sources"])
        needs_upgrade = stored["format"] < FORMAT or any(source.layout != LAYOUT for source in sources)
        return Manifest(stored["generation"], sources), needs_upgrade
    except (FileNotFoundError, NotADirectoryError):
        raise (DamagedManifestError if _has_catalogs(index) else NoIndexError)(index) from None
    except OSError as error:
        raise StorageError(f"cannot read the index in {index}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        if _has_catalogs(index):
            raise DamagedManifestError(index) from error
        raise StorageError(f"{index / MANIFEST_NAME} is not an index's; choose another folder with --index") from error


def _has_catalogs(index: Path) -> bool:
    return any(index.glob(f"{SOURCES_NAME}/*/catalog.sqlite"))


def _source(stored: dict[str, Any], stored_format: int) -> SourceEntry:
    if stored_format == FORMAT and stored.get("layout") == LAYOUT:
        with contextlib.suppress(TypeError):
            segments = tuple(SegmentEntry(**segment) for segment in stored["segments"])
            return replace(SourceEntry(**stored), segments=segments)
    known = {column.name: stored[column.name] for column in fields(SourceEntry) if column.name in stored}
    return as_outdated(SourceEntry(**known | {"private": stored["private"]}))  # Never public by default.


def write_manifest(index: Path, manifest: Manifest) -> None:
    """Publish. The files that it names, and their folders, must be flushed already."""
    replace_file(index / MANIFEST_NAME, json.dumps({"format": FORMAT, **vars(manifest)}, default=vars).encode())
