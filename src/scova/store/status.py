"""What does the index hold of each source, and how did its last crawl go?"""

from dataclasses import asdict, dataclass, field
from typing import Any

from scova.store.manifest import SourceEntry


@dataclass(frozen=True)
class SourceStatus:
    """Times are in seconds since 1970. `crawled` is when the last crawl with no error began."""

    id: str
    location: str
    kind: str
    private: bool
    base_url: str | None
    pages: int
    words: int
    links: int
    # Of files found by name: `entries`, `encoding`, and for FTP `method`, `unread_folders` and `stale_since`.
    files: dict[str, Any] = field(default_factory=dict)
    # URLs by the reason that they were left out.
    skipped: dict[str, int] = field(default_factory=dict)
    crawled: float | None = None
    # Of the last crawl: how long it took, the pages that were new or changed, and its warnings.
    seconds: float = 0.0
    changed: int = 0
    notes: list[str] = field(default_factory=list)
    error: str | None = None
    failing_since: float | None = None
    # The error tells of a large change, which a crawl with `force` would accept.
    has_alarm: bool = False
    # The site refused its password, which only a crawl with `retry_login` tries again.
    has_refused_login: bool = False
    # Those that differ from their defaults, with secrets hidden.
    settings: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def of(entry: SourceEntry) -> "SourceStatus":
        return SourceStatus(
            id=entry.id,
            location=entry.location,
            kind=entry.kind,
            private=entry.private,
            base_url=entry.base_url,
            pages=sum(segment.live_pages for segment in entry.segments),
            words=sum(segment.words for segment in entry.segments),
            links=sum(segment.links for segment in entry.segments),
            **entry.status,
        )

    @property
    def entries(self) -> int:
        return self.files.get("entries", 0)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class MeaningStatus:
    """The larger model's name or folder, the pages that have its vectors, and those that do not have them yet."""

    model: str
    pages: int
    waiting_pages: int
    error: str | None = None


@dataclass(frozen=True)
class Status:
    sources: tuple[SourceStatus, ...]
    # None while the larger model is off.
    meaning: MeaningStatus | None = None

    @property
    def pages(self) -> int:
        return sum(source.pages for source in self.sources)

    @property
    def entries(self) -> int:
        return sum(source.entries for source in self.sources)

    def to_json(self) -> dict[str, Any]:
        sources, meaning = [it.to_json() for it in self.sources], self.meaning and asdict(self.meaning)
        return {"pages": self.pages, "entries": self.entries, "sources": sources, "meaning": meaning}
