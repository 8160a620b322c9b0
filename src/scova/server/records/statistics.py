"""What do visitors search for, and how has the index grown?

A query is stored as a count for each day, with nothing about who asked or at what time.
"""

import contextlib
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from scova.errors import StorageError, UsageError
from scova.server.records.database import read_settings, records, write_settings

DEFAULT_KEEP_DAYS = 90
MAX_KEEP_DAYS = 3650
_MAX_QUERY_CHARACTERS = 200
_MAX_QUERIES_A_DAY = 100_000
# A jump of the date is believed once the server has run on this many days since.
_DAYS_TO_BELIEVE = 3
# So a change of time zone is no jump.
_MIN_JUMP_DAYS = 2


class Tallied(NamedTuple):
    """How often a query was searched for, and how the latest search was answered."""

    searches: int
    hits: int
    relaxed: bool = False
    corrected: str | None = None


@dataclass(frozen=True)
class QueryCount:
    """`query` is what was typed, even if it was corrected. The last three fields are those of the latest search."""

    query: str
    searches: int
    hits: int
    relaxed: bool
    corrected: str | None


@dataclass(frozen=True)
class Day:
    day: date
    searches: int = 0
    unanswered: int = 0
    pages: int | None = None  # None if the server did not run that day
    errors: int | None = None


class QueryTally:
    """Searches counted in memory, to be written in batches."""

    def __init__(self) -> None:
        self._counts: dict[str, Tallied] = {}

    def add(self, query: str, hits: int, relaxed: bool, corrected: str | None) -> None:
        # Case is kept out of the key only where it cannot change the meaning.
        words = (word if word == "NOT" else word.lower() for word in query[:_MAX_QUERY_CHARACTERS].split())
        key = " ".join(words)
        searches = self._counts[key].searches if key in self._counts else 0
        self._counts[key] = Tallied(searches + 1, hits, relaxed, corrected and corrected[:_MAX_QUERY_CHARACTERS])

    def put_back(self, counts: Mapping[str, Tallied]) -> None:
        """What `take` gave, if it could not be stored."""
        for key, older in islice(counts.items(), _MAX_QUERIES_A_DAY):
            newer = self._counts.get(key)
            self._counts[key] = newer._replace(searches=older.searches + newer.searches) if newer else older

    def take(self) -> dict[str, Tallied]:
        counts, self._counts = self._counts, {}
        return counts


def store_searches(folder: Path, counts: Mapping[str, Tallied], today: date) -> None:
    """Past a day's limit, no new query is stored."""
    if not counts:
        return
    day, keeps_text = today.isoformat(), keep_days(folder) > 0
    with records(folder) as db:
        db.execute("INSERT OR IGNORE INTO days (day) VALUES (?)", (day,))
        db.execute(
            "UPDATE days SET searches = searches + ?, unanswered = unanswered + ? WHERE day = ?",
            (
                sum(it.searches for it in counts.values()),
                sum(it.searches for it in counts.values() if not it.hits),
                day,
            ),
        )
        rows = [(*tallied, day, query) for query, tallied in counts.items() if keeps_text]
        db.executemany(
            "UPDATE queries SET searches = searches + ?, hits = ?, relaxed = ?, corrected = ?"
            " WHERE day = ? AND query = ?",
            rows,
        )
        (stored,) = db.execute("SELECT count(*) FROM queries WHERE day = ?", (day,)).fetchone()
        if stored < _MAX_QUERIES_A_DAY:
            columns = "searches, hits, relaxed, corrected, day, query"
            db.executemany(f"INSERT OR IGNORE INTO queries ({columns}) VALUES (?, ?, ?, ?, ?, ?)", rows)


def store_size(folder: Path, pages: int, errors: int, today: date) -> None:
    with records(folder) as db:
        db.execute("INSERT OR IGNORE INTO days (day) VALUES (?)", (today.isoformat(),))
        db.execute("UPDATE days SET pages = ?, errors = ? WHERE day = ?", (pages, errors, today.isoformat()))


def top_queries(
    folder: Path, days: int, limit: int, today: date, *, without_hits: bool = False, inexact: bool = False
) -> list[QueryCount]:
    """The commonest queries of the last `days` days.

    `without_hits` keeps those whose latest search found nothing, and `inexact` those that it answered only after a
    correction or with close matches. Together they keep both.
    """
    days = min(days, keep_days(folder))
    with contextlib.suppress(StorageError):  # They can be listed from a full disk too.
        forget_old_queries(folder, today)
    with records(folder) as db:
        # Beside max(), SQLite takes a bare column from the row that holds the maximum.
        rows = db.execute(
            """SELECT query, sum(searches) AS total, hits, relaxed, corrected, max(day) FROM queries WHERE day > :before
               GROUP BY query
               HAVING CASE WHEN hits = 0 THEN :without_hits WHEN relaxed OR corrected NOTNULL THEN :inexact ELSE 0 END
                   OR NOT (:without_hits OR :inexact)
               ORDER BY total DESC, query LIMIT :limit""",
            {"before": _before(today, days), "without_hits": without_hits, "inexact": inexact, "limit": limit},
        )
        return [
            QueryCount(query, searches, hits, bool(relaxed), corrected)
            for query, searches, hits, relaxed, corrected, _ in rows
        ]


def history(folder: Path, days: int, today: date) -> list[Day]:
    """One entry for each of the last `days` days, oldest first."""
    with records(folder) as db:
        rows = {row[0]: row[1:] for row in db.execute("SELECT * FROM days WHERE day > ?", (_before(today, days),))}
    dates = (today - timedelta(days=age) for age in reversed(range(days)))
    return [Day(day, *rows.get(day.isoformat(), ())) for day in dates]


def keep_days(folder: Path) -> int:
    return read_settings(folder).get("keep_days", DEFAULT_KEEP_DAYS)


def set_keep_days(folder: Path, days: int, today: date) -> None:
    if not 0 <= days <= MAX_KEEP_DAYS:
        raise UsageError(f"queries can be kept for 0 to {MAX_KEEP_DAYS} days, not {days}")
    write_settings(folder, keep_days=days)
    forget_old_queries(folder, today)


def forget_old_queries(folder: Path, today: date) -> None:
    """A clock that is wrong for a day or two erases nothing early, and keeps nothing late."""
    days = keep_days(folder)
    with records(folder) as db:
        _bring_back_the_future(db, today)
        last_expired = _before(_believed(db, today), days) if days else date.max.isoformat()
        db.execute("DELETE FROM queries WHERE day <= ?", (last_expired,))


def _believed(db: sqlite3.Connection, today: date) -> date:
    """Today, or the last day before a jump of the date that is too new to be believed."""
    earlier = "SELECT day FROM days WHERE day < ? ORDER BY day DESC LIMIT ?"
    rows = db.execute(earlier, (today.isoformat(), _DAYS_TO_BELIEVE - 1))
    recent = [*sorted(date.fromisoformat(day) for (day,) in rows), today]
    return next((before for before, after in pairwise(recent) if (after - before).days > _MIN_JUMP_DAYS), today)


def _bring_back_the_future(db: sqlite3.Connection, today: date) -> None:
    """What was counted while the clock was ahead counts for today."""
    days = {"today": today.isoformat(), "far": _before(today, -_MIN_JUMP_DAYS)}
    counts = "SELECT total(day > :far), total(day < :today) FROM days"
    future_days, past_days = db.execute(counts, days).fetchone()
    if not (past_days and 0 < future_days < _DAYS_TO_BELIEVE):
        return  # Or else it is now that the clock is wrong.
    db.execute(
        """INSERT INTO queries SELECT :today, query, searches, hits, relaxed, corrected FROM queries WHERE day > :far
           ON CONFLICT (day, query) DO UPDATE SET searches = searches + excluded.searches""",
        days,
    )
    db.execute(
        """INSERT INTO days SELECT :today, searches, unanswered, pages, errors FROM days WHERE day > :far
           ON CONFLICT (day) DO UPDATE
           SET searches = searches + excluded.searches, unanswered = unanswered + excluded.unanswered""",
        days,
    )
    db.execute("DELETE FROM queries WHERE day > :far", days)
    db.execute("DELETE FROM days WHERE day > :far", days)


def _before(today: date, days: int) -> str:
    return (today - timedelta(days=days)).isoformat()
