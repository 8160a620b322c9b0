"""What did the last link check of each source find?"""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import orjson

from scova.web.records import records


@dataclass(frozen=True)
class LinkReport:
    checked_at: datetime
    broken: list[dict[str, Any]]  # as `scova check --json` gives them


def store_report(folder: Path, location: str, report: LinkReport) -> None:
    row = (location, report.checked_at.timestamp(), orjson.dumps(report.broken))
    with records(folder) as db:
        db.execute("INSERT OR REPLACE INTO link_reports VALUES (?, ?, ?)", row)


def read_reports(folder: Path) -> dict[str, LinkReport]:
    with records(folder) as db:
        rows = db.execute("SELECT location, checked_at, broken FROM link_reports")
        return {place: LinkReport(datetime.fromtimestamp(at), orjson.loads(broken)) for place, at, broken in rows}


def forget_report(folder: Path, location: str) -> None:
    with records(folder) as db:
        db.execute("DELETE FROM link_reports WHERE location = ?", (location,))
