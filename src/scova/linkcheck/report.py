"""What did a link check find?"""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Finding:
    """`url` has a fragment only if the fragment is what is missing. `referrers` are sorted."""

    url: str
    reason: str
    referrers: tuple[str, ...]


@dataclass(frozen=True)
class Report:
    """`targets` counts distinct URLs, `external` those of them that were left alone for being on other hosts."""

    source: str
    pages: int
    targets: int
    external: int
    broken: tuple[Finding, ...]
    unchecked: tuple[Finding, ...]

    def summary(self) -> str:
        text = (
            f"{len(self.broken):,} broken and {len(self.unchecked):,} unchecked; "
            f"pages read: {self.pages:,}, targets: {self.targets:,}"
        )
        return text + (f", of which {self.external:,} on other hosts need --external" if self.external else "")

    def to_json(self) -> dict[str, Any]:
        findings = {
            name: [{"url": it.url, "reason": it.reason, "referrers": list(it.referrers)} for it in group]
            for name, group in (("broken", self.broken), ("unchecked", self.unchecked))
        }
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
