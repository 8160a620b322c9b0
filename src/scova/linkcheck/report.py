"""What did a link check find?"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Finding:
    """`url` has a fragment only if the fragment is what is missing. `referrers` are sorted.

    `lines` says where the link is in each referrer's source; a sitemap has none. `location` is where it has moved.
    """

    url: str
    reason: str
    referrers: tuple[str, ...]
    lines: Mapping[str, tuple[int, ...]] = field(default_factory=dict, hash=False)
    location: str | None = None

    def to_json(self) -> dict[str, Any]:
        lines = {page: list(numbers) for page, numbers in self.lines.items()}
        answer = {"url": self.url, "reason": self.reason, "referrers": list(self.referrers), "lines": lines}
        return answer | {"location": self.location} if self.location else answer

    def lines_in(self, referrer: str) -> str:
        """What follows a referrer where people read it, such as ", line 7"."""
        numbers = self.lines.get(referrer, ())
        return f", line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}" if numbers else ""


@dataclass(frozen=True)
class Report:
    """`targets` counts distinct URLs, `external` those of them that were left alone for being on other hosts."""

    source: str
    pages: int
    targets: int
    external: int
    broken: tuple[Finding, ...]
    unchecked: tuple[Finding, ...]
    # Links that work, through a permanent redirect.
    moved: tuple[Finding, ...] = ()

    @property
    def groups(self) -> dict[str, tuple[Finding, ...]]:
        return {"broken": self.broken, "unchecked": self.unchecked, "moved": self.moved}

    def summary(self) -> str:
        text = (
            f"{len(self.broken):,} broken and {len(self.unchecked):,} unchecked; "
            f"pages read: {self.pages:,}, targets: {self.targets:,}"
        )
        text += f", of which {self.external:,} on other hosts need --external" if self.external else ""
        return text + (f"; moved permanently: {len(self.moved):,}" if self.moved else "")

    def to_json(self) -> dict[str, Any]:
        findings = {name: [it.to_json() for it in group] for name, group in self.groups.items()}
        return findings | {
            "source": self.source,
            "pages": self.pages,
            "targets": self.targets,
            "external": self.external,
        }

    def to_html(self) -> str:
        """One page that loads nothing and runs nothing."""
        from jinja2 import Environment, PackageLoader

        templates = Environment(loader=PackageLoader("scova.linkcheck", ""), autoescape=True, trim_blocks=True)
        return templates.get_template("report.html").render(report=self) + "\n"
