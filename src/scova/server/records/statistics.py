"""How are searches, clicks and the size of the index stored, and for how long?

A query is stored as a count for each day, with nothing about who asked or at what time.
"""

import sqlite3
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

from scova.errors import UsageError
from scova.server.records.database import read_settings, records, write_settings
from scova.server.records.tally import MAX_ROWS_A_DAY, Counts

DEFAULT_KEEP_DAYS = 90
MAX_KEEP_DAYS = 3650
# A jump of the date is believed once the server has run on this many days since.
_DAYS_TO_BELIEVE = 3
# So a change of time zone is no jump.
_MIN_JUMP_DAYS = 2


@dataclass(frozen=True)
class Day:
    day: date
    searches: int = 0
    unanswered: int = 0
    pages: int | None = None  # None if the server did not run that day
    errors: int | None = None


def store_counts(folder: Path, counts: Counts, today: date) -> None:
    """Past a day's limit, no new query is stored."""
    if not (counts.searches or counts.clicks):
        return
    day, keeps_text, searches = today.isoformat(), keep_days(folder) > 0, counts.searches.values()
    with records(folder) as db:
        db.execute("INSERT OR IGNORE INTO days (day) VALUES (?)", (day,))
        db.execute(
            "UPDATE days SET searches = searches + ?, unanswered = unanswered + ? WHERE day = ?",
            (sum(it.searches for it in searches), sum(it.searches for it in searches if not it.hits), day),
        )
        if keeps_text:
            _store_searches(db, counts, day)
            _store_clicks(db, counts, day, day_before(today, 1))


def _store_searches(db: sqlite3.Connection, counts: Counts, day: str) -> None:
    rows = [(*tallied, day, *asked) for asked, tallied in counts.searches.items()]
    db.executemany(
        "UPDATE queries SET searches = searches + ?, hits = ?, relaxed = ?, corrected = ?"
        " WHERE day = ? AND query = ? AND private = ?",
        rows,
    )
    if _has_room(db, "queries", day):
        columns = "searches, hits, relaxed, corrected, day, query, private"
        db.executemany(f"INSERT OR IGNORE INTO queries ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def _store_clicks(db: sqlite3.Connection, counts: Counts, day: str, yesterday: str) -> None:
    """A click counts only for a query that was lately searched for, and had a hit to click on."""
    was_asked = "SELECT 1 FROM queries WHERE day IN (?, ?) AND query = ? AND private = ? AND hits > 0"
    rows = [
        (*clicks, day, *asked, link_key)
        for (asked, link_key), clicks in counts.clicks.items()
        if db.execute(was_asked, (day, yesterday, *asked)).fetchone()
    ]
    db.executemany(
        "UPDATE clicks SET clicks = clicks + ?, low_clicks = low_clicks + ?"
        " WHERE day = ? AND query = ? AND private = ? AND link_key = ?",
        rows,
    )
    if rows and _has_room(db, "clicks", day):
        columns = "clicks, low_clicks, day, query, private, link_key"
        db.executemany(f"INSERT OR IGNORE INTO clicks ({columns}) VALUES (?, ?, ?, ?, ?, ?)", rows)


def _has_room(db: sqlite3.Connection, table: str, day: str) -> bool:
    (stored,) = db.execute(f"SELECT count(*) FROM {table} WHERE day = ?", (day,)).fetchone()
    return bool(stored < MAX_ROWS_A_DAY)


def store_size(folder: Path, pages: int, errors: int, today: date) -> None:
    with records(folder) as db:
        db.execute("INSERT OR IGNORE INTO days (day) VALUES (?)", (today.isoformat(),))
        db.execute("UPDATE days SET pages = ?, errors = ? WHERE day = ?", (pages, errors, today.isoformat()))


def history(folder: Path, days: int, today: date) -> list[Day]:
    """One entry for each of the last `days` days, oldest first."""
    with records(folder) as db:
        rows = {row[0]: row[1:] for row in db.execute("SELECT * FROM days WHERE day > ?", (day_before(today, days),))}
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
        last_expired = day_before(_believed(db, today), days) if days else date.max.isoformat()
        for table in ("queries", "clicks"):
            db.execute(f"DELETE FROM {table} WHERE day <= ?", (last_expired,))


def _believed(db: sqlite3.Connection, today: date) -> date:
    """Today, or the last day before a jump of the date that is too new to be believed."""
    earlier = "SELECT day FROM days WHERE day < ? ORDER BY day DESC LIMIT ?"
    rows = db.execute(earlier, (today.isoformat(), _DAYS_TO_BELIEVE - 1))
    recent = [*sorted(date.fromisoformat(day) for (day,) in rows), today]
    return next((before for before, after in pairwise(recent) if (after - before).days > _MIN_JUMP_DAYS), today)


def _bring_back_the_future(db: sqlite3.Connection, today: date) -> None:
    """What was counted while the clock was ahead counts for today."""
    days = {"today": today.isoformat(), "far": day_before(today, -_MIN_JUMP_DAYS)}
    counts = "SELECT total(day > :far), total(day < :today) FROM days"
    future_days, past_days = db.execute(counts, days).fetchone()
    if not (past_days and 0 < future_days < _DAYS_TO_BELIEVE):
        return  # Or else it is now that the clock is wrong.
    db.execute(
        """INSERT INTO queries SELECT :today, query, searches, hits, relaxed, corrected, private FROM queries
           WHERE day > :far ON CONFLICT (day, query, private) DO UPDATE SET searches = searches + excluded.searches""",
        days,
    )
    db.execute(
        """INSERT INTO days SELECT :today, searches, unanswered, pages, errors FROM days WHERE day > :far
           ON CONFLICT (day) DO UPDATE
           SET searches = searches + excluded.searches, unanswered = unanswered + excluded.unanswered""",
        days,
    )
    db.execute(
        """INSERT INTO clicks SELECT :today, query, private, link_key, clicks, low_clicks FROM clicks WHERE day > :far
           ON CONFLICT (day, query, private, link_key) DO UPDATE
           SET clicks = clicks + excluded.clicks, low_clicks = low_clicks + excluded.low_clicks""",
        days,
    )
    for table in ("queries", "clicks", "days"):
        db.execute(f"DELETE FROM {table} WHERE day > :far", days)


def day_before(today: date, days: int) -> str:
    return (today - timedelta(days=days)).isoformat()
