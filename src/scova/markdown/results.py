"""What does reading a page give back?"""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any


@dataclass(frozen=True)
class PageSection:
    """A heading and what follows it, up to the next heading of any level. `markdown` begins with the heading.

    `level` is 1 to 6 for a heading, 7 for a term that can be linked to, and 0 for a section with no heading, such as a
    page of a PDF. `url` leads to the section, or else to the page.
    """

    heading: str
    level: int
    url: str
    markdown: str


@dataclass(frozen=True)
class PageContent:
    """`modified` is in seconds since 1970 UTC. With `nosnippet`, the page forbids quoting some or all of its text."""

    url: str
    title: str
    source: str
    kind: str
    type: str
    language: str
    modified: int | None
    nosnippet: bool
    sections: tuple[PageSection, ...]

    @property
    def markdown(self) -> str:
        return "\n\n".join(section.markdown for section in self.sections)

    def facts_to_json(self) -> dict[str, Any]:
        """All but its sections, written as in a hit."""
        time = None if self.modified is None else f"{(datetime(1970, 1, 1) + timedelta(0, self.modified)).isoformat()}Z"
        return {name: value for name, value in vars(self).items() if name != "sections"} | {"modified": time}

    def to_json(self) -> dict[str, Any]:
        return self.facts_to_json() | {"sections": list(map(asdict, self.sections))}
