"""What does a search give back?"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from operator import attrgetter
from typing import Any, NamedTuple
from urllib.parse import unquote

from scova.fields.field import Holds
from scova.fields.table import FIELDS

Facets = dict[str, dict[str, int]]


class HitSection(NamedTuple):
    """A further section of a hit's page that matches, with a line of it."""

    url: str
    heading: str
    snippet: str
    highlights: list[tuple[int, int]]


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
    description: str = ""
    author: str = ""
    # "page" if `modified` is a date that the page itself states.
    dated_by: str = ""
    # The URLs of its other versions, print views and sources that were found too, the best first; and their sources.
    copies: list[str] = field(default_factory=list)
    copy_sources: list[str] = field(default_factory=list)
    # Only the server asks for these.
    sections: Sequence[HitSection] = ()

    @property
    def address(self) -> str:
        """What its user types to open it: a Windows path on a share, the plain key in a bucket, or else the URL."""
        if self.url.startswith("smb://"):
            host, _, path = self.url.removeprefix("smb://").partition("/")
            return "\\\\" + f"{re.sub(r':[0-9]+$', '', host)}/{unquote(path)}".rstrip("/").replace("/", "\\")
        return unquote(self.url) if self.url.startswith("s3://") else self.url

    def to_json(self) -> dict[str, Any]:
        answer = dict(zip(_ALWAYS_IN_JSON, _json_values(self), strict=True))
        answer["highlights"] = [list(span) for span in self.highlights]
        answer["score"] = round(self.score, 4)
        for name in _TIMES:
            if (seconds := answer[name]) is not None:
                # Windows' gmtime refuses times before 1970.
                answer[name] = (_EPOCH + timedelta(0, seconds)).isoformat() + "Z"
        if self.folder_url is not None:
            answer["folder_url"] = self.folder_url
        if self.display_url is not None:
            answer["display_url"] = self.display_url
        if self.url.startswith(("smb:", "sftp:", "s3:")):
            answer["address"] = self.address
        if self.sections:
            answer["sections"] = [section._asdict() for section in self.sections]
        return answer


_OPTIONAL = ("folder_url", "display_url", "copy_sources", "sections")
_ALWAYS_IN_JSON = [it.name for it in fields(Hit) if it.name not in _OPTIONAL]
_json_values = attrgetter(*_ALWAYS_IN_JSON)
# The rows of the table that a hit shows.
HIT_FIELDS = [it for it in FIELDS if it.name in _ALWAYS_IN_JSON]
_TIMES = [it.name for it in HIT_FIELDS if it.holds is Holds.TIME]
_EPOCH = datetime(1970, 1, 1)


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
    # With `facets`: the hits that state no language. It is not what the others leave, as one may be in several.
    languageless: int = 0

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
