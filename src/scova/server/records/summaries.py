"""What do the console and the metrics show of each source?"""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from scova.access.asker import OWNER, Asker
from scova.sources.outcomes import Reason
from scova.sources.settings.saving import current_entries
from scova.store.status import SourceStatus

# The other reasons are choices, of the site or of its admin.
ERROR_REASONS = (
    Reason.ROBOTS_UNAVAILABLE,
    Reason.BAD_REDIRECT,
    Reason.NOT_FOUND,
    Reason.ERROR_PAGE,
    Reason.FORBIDDEN,
    Reason.HTTP_ERROR,
    Reason.TIMEOUT,
    Reason.NO_CONNECTION,
    Reason.CERTIFICATE,
    Reason.CUT_SHORT,
    Reason.UNREADABLE,
    # Of a file server's folders that were not read whole.
    "connection lost",
    "endless tree",
    "interrupted",
)


@dataclass(frozen=True)
class SourceSummary:
    id: str
    location: str
    name: str | None  # for visitors
    kind: str
    private: bool
    is_going_public: bool  # saved as public, but hidden until a crawl has read it as such
    pages: int
    files: int  # known by name alone
    errors: int
    crawled_at: datetime | None
    error: str | None
    has_alarm: bool  # the error is a change that was held back, which the admin may accept
    has_refused_login: bool
    notes: list[str]


def source_summaries(folder: Path, asker: Asker = OWNER) -> list[SourceSummary]:
    """Of the sources that are open to `asker`.

    One that follows its files' own permissions is for admins alone, since its reports name and count every file.
    """
    entries = (it for it in current_entries(folder) if asker.may_search(it) and (asker.is_admin or not it.permissions))
    return [_summary(SourceStatus.of(entry)) for entry in entries]


def _summary(status: SourceStatus) -> SourceSummary:
    return SourceSummary(
        id=status.id,
        location=status.location,
        name=status.settings.get("name"),
        kind=status.kind,
        private=status.private,
        is_going_public=status.private and not status.settings.get("private"),
        pages=status.pages,
        files=max(status.entries - status.pages, 0),  # a folder's entries include its pages
        errors=sum(status.skipped.get(reason, 0) for reason in ERROR_REASONS),
        crawled_at=datetime.fromtimestamp(status.crawled) if status.crawled else None,
        error=status.error,
        has_alarm=status.has_alarm,
        has_refused_login=status.has_refused_login,
        notes=status.notes,
    )
