"""What did the last link check of each source find?"""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import orjson

from scova.server.records.database import records


@dataclass(frozen=True)
class LinkReport:
    checked_at: datetime
    broken: list[dict[str, Any]]  # these three as `scova check --json` gives them
    unchecked: list[dict[str, Any]] | None  # None in a report of format 1, which did not keep them
    moved: list[dict[str, Any]] = field(default_factory=list)

    @property
    def is_clean(self) -> bool:
        """Every link was tested, and works."""
        return not self.broken and self.unchecked == []


def store_report(folder: Path, location: str, report: LinkReport) -> None:
    findings = orjson.dumps({"broken": report.broken, "unchecked": report.unchecked, "moved": report.moved})
    row = (location, report.checked_at.timestamp(), findings)
    with records(folder) as db:
        db.execute("INSERT OR REPLACE INTO link_reports VALUES (?, ?, ?)", row)


def read_reports(folder: Path) -> dict[str, LinkReport]:
    with records(folder) as db:
        rows = db.execute("SELECT location, checked_at, broken FROM link_reports")
        return {place: _report(datetime.fromtimestamp(at), orjson.loads(findings)) for place, at, findings in rows}


def _report(checked_at: datetime, findings: Any) -> LinkReport:
    return LinkReport(checked_at, findings, None) if isinstance(findings, list) else LinkReport(checked_at, **findings)


def forget_report(folder: Path, location: str) -> None:
    with records(folder) as db:
        db.execute("DELETE FROM link_reports WHERE location = ?", (location,))
