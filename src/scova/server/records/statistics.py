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


@dataclass(frozen=True)
class QueryCount:
    query: str
    searches: int
    hits: int  # at the latest search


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
        self._counts: dict[str, tuple[int, int]] = {}

    def add(self, query: str, hits: int) -> None:
        # Case is kept out of the key only where it cannot change the meaning.
        words = (word if word == "NOT" else word.lower() for word in query[:_MAX_QUERY_CHARACTERS].split())
        key = " ".join(words)
        self._counts[key] = (self._counts.get(key, (0, 0))[0] + 1, hits)

    def put_back(self, counts: Mapping[str, tuple[int, int]]) -> None:
        """What `take` gave, if it could not be stored."""
        for key, (searches, hits) in islice(counts.items(), _MAX_QUERIES_A_DAY):
            newer_searches, newer_hits = self._counts.get(key, (0, hits))
            self._counts[key] = (searches + newer_searches, newer_hits)

    def take(self) -> dict[str, tuple[int, int]]:
        counts, self._counts = self._counts, {}
        return counts


def store_searches(folder: Path, counts: Mapping[str, tuple[int, int]], today: date) -> None:
    """`counts` gives each query's number of searches and of hits. Past a day's limit, no new query is stored."""
    if not counts:
        return
    day, keeps_text = today.isoformat(), keep_days(folder) > 0
    with records(folder) as db:
        db.execute("INSERT OR IGNORE INTO days (day) VALUES (?)", (day,))
        db.execute(
            "UPDATE days SET searches = searches + ?, unanswered = unanswered + ? WHERE day = ?",
            (sum(n for n, _ in counts.values()), sum(n for n, hits in counts.values() if not hits), day),
        )
        rows = [(searches, hits, day, query) for query, (searches, hits) in counts.items() if keeps_text]
        db.executemany("UPDATE queries SET searches = searches + ?, hits = ? WHERE day = ? AND query = ?", rows)
        (stored,) = db.execute("SELECT count(*) FROM queries WHERE day = ?", (day,)).fetchone()
        if stored < _MAX_QUERIES_A_DAY:
            db.executemany("INSERT OR IGNORE INTO queries (searches, hits, day, query) VALUES (?, ?, ?, ?)", rows)


def store_size(folder: Path, pages: int, errors: int, today: date) -> None:
    with records(folder) as db:
        db.execute("INSERT OR IGNORE INTO days (day) VALUES (?)", (today.isoformat(),))
        db.execute("UPDATE days SET pages = ?, errors = ? WHERE day = ?", (pages, errors, today.isoformat()))


def top_queries(folder: Path, days: int, limit: int, today: date, *, without_hits: bool = False) -> list[QueryCount]:
    """The commonest queries of the last `days` days; `without_hits` keeps those whose latest search found nothing."""
    days = min(days, keep_days(folder))
    with contextlib.suppress(StorageError):  # They can be listed from a full disk too.
        forget_old_queries(folder, today)
    with records(folder) as db:
        # Beside max(), SQLite takes a bare column from the row that holds the maximum.
        rows = db.execute(
            "SELECT query, sum(searches) AS total, hits, max(day) FROM queries WHERE day > ? GROUP BY query"
            " HAVING hits = 0 OR NOT ? ORDER BY total DESC, query LIMIT ?",
            (_before(today, days), without_hits, limit),
        )
        return [QueryCount(*row[:3]) for row in rows]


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
        """INSERT INTO queries SELECT :today, query, searches, hits FROM queries WHERE day > :far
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
