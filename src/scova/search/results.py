"""What does a search give back?"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

Facets = dict[str, dict[str, int]]


# Not frozen: that would triple the cost of making one, and a search makes ten.
@dataclass(slots=True)
class Hit:
    """One page or file. `highlights` are half-open character ranges of `snippet`, in order and apart.

    `modified` is in seconds since 1970 UTC; it and `size` are None when unknown. `source` is the source's id.
    """

    url: str
    section_url: str
    title: str
    snippet: str
    highlights: list[tuple[int, int]]
    kind: str
    size: int | None
    modified: int | None
    score: float
    source: str = ""
    type: str = ""
    language: str = ""
    # The heading that `section_url` leads to.
    section: str = ""
    pinned: bool = False
    # For a file: the folder that holds it, and its address as people read it.
    folder_url: str | None = None
    display_url: str | None = None
    # Whether it has every word of the query that was run.
    exact: bool = True

    def to_json(self) -> dict[str, Any]:
        answer = {
            "url": self.url,
            "section_url": self.section_url,
            "title": self.title,
            "snippet": self.snippet,
            "highlights": [list(span) for span in self.highlights],
            "kind": self.kind,
            "size": self.size,
            "modified": None if self.modified is None else _timestamp(self.modified),
            "score": round(self.score, 4),
            "source": self.source,
            "type": self.type,
            "language": self.language,
            "section": self.section,
            "pinned": self.pinned,
            "exact": self.exact,
        }
        if self.folder_url is not None:
            answer["folder_url"] = self.folder_url
        if self.display_url is not None:
            answer["display_url"] = self.display_url
        return answer


@dataclass(slots=True)
class Results:
    """One page of hits. `total` counts them all, and `relaxed` says that none of them is exact.

    `corrected` is the respelt query that was run in place of the one typed. A `suggestion` was not run.
    """

    total: int
    hits: list[Hit]
    relaxed: bool = False
    suggestion: str | None = None
    took_ms: float = 0.0
    facets: Facets | None = None
    corrected: str | None = None

    def to_json(self) -> dict[str, Any]:
        answer: dict[str, Any] = {
            "total": self.total,
            "relaxed": self.relaxed,
            "corrected": self.corrected,
            "suggestion": self.suggestion,
            "took_ms": round(self.took_ms, 3),
            "hits": [hit.to_json() for hit in self.hits],
        }
        if self.facets is not None:
            answer["facets"] = self.facets
        return answer


def _timestamp(seconds: int) -> str:
    # Windows' gmtime refuses times before 1970.
    return (datetime(1970, 1, 1) + timedelta(seconds=seconds)).isoformat() + "Z"
