"""What did a link check find?"""

from dataclasses import dataclass
from html import escape
from typing import Any

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
table { width: 100%; border-collapse: collapse; table-layout: fixed; }
th, td { padding: .5rem; border-bottom: 1px solid #8886; text-align: left; vertical-align: top; }
th:nth-child(2) { width: 20%; }
ul { margin: 0; padding-left: 1.2rem; }
summary { cursor: pointer; }
"""
_OPEN_REFERRERS = 3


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
        title = f"Link check of {escape(self.source)}"
        return (
            '<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            '<meta name="robots" content="noindex"><meta name="referrer" content="no-referrer">\n'
            """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">\n"""
            f"<title>{title}</title><style>{_STYLE}</style>\n<main><h1>{title}</h1><p>{escape(self.summary())}.</p>\n"
            f"{_table('Broken', self.broken)}{_table('Unchecked', self.unchecked)}</main></html>\n"
        )


def _table(heading: str, findings: tuple[Finding, ...]) -> str:
    if not findings:
        return ""
    rows = "".join(
        f"<tr><td>{_link(it.url)}</td><td>{escape(it.reason)}</td><td>{_referrers(it)}</td></tr>\n" for it in findings
    )
    return f"<h2>{heading}</h2>\n<table><tr><th>Target</th><th>Reason</th><th>Linked from</th></tr>\n{rows}</table>\n"


def _referrers(finding: Finding) -> str:
    listed = f"<ul>{''.join(f'<li>{_link(url)}</li>' for url in finding.referrers)}</ul>"
    if len(finding.referrers) <= _OPEN_REFERRERS:
        return listed
    return f"<details><summary>{len(finding.referrers):,} pages</summary>{listed}</details>"


def _link(url: str) -> str:
    text = escape(url)
    return f'<a href="{text}">{text}</a>' if url.startswith(("http://", "https://", "file://")) else text
