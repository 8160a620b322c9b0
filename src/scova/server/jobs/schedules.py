"""When is each source refreshed next?"""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from pathlib import Path

from scova.server.records.database import records


@dataclass(frozen=True)
class Schedule:
    every_hours: int
    next_at: datetime  # on the server's wall clock, so that 03:00 stays 03:00 in summer


def read_schedules(folder: Path) -> dict[str, Schedule]:
    with records(folder) as db:
        rows = db.execute("SELECT location, every_hours, next_at FROM schedules")
        return {location: Schedule(hours, datetime.fromtimestamp(at)) for location, hours, at in rows}


def set_schedule(folder: Path, location: str, every_hours: int, at: time, now: datetime) -> None:
    """Refresh at `at` and every so many hours from then on; 0 hours removes the schedule."""
    with records(folder) as db:
        db.execute("DELETE FROM schedules WHERE location = ?", (location,))
        if every_hours:
            first = _after(now, datetime.combine(now.date(), at), min(every_hours, 24))
            db.execute("INSERT INTO schedules VALUES (?, ?, ?)", (location, every_hours, first.timestamp()))


def due_locations(folder: Path, now: datetime) -> list[str]:
    """A schedule that a wrong clock carried far ahead is first brought back to its next turn."""
    schedules = read_schedules(folder)
    for location, schedule in schedules.items():
        if schedule.next_at > now + timedelta(hours=schedule.every_hours):
            _move_to_next_turn(folder, location, schedule, now)
    return [location for location, schedule in schedules.items() if schedule.next_at <= now]


def mark_refreshed(folder: Path, location: str, now: datetime) -> None:
    """Move a due schedule on. Runs missed while the server was down count as this one."""
    if (schedule := read_schedules(folder).get(location)) and schedule.next_at <= now:
        _move_to_next_turn(folder, location, schedule, now)


def _move_to_next_turn(folder: Path, location: str, schedule: Schedule, now: datetime) -> None:
    next_at = _after(now, schedule.next_at, schedule.every_hours)
    with records(folder) as db:
        db.execute("UPDATE schedules SET next_at = ? WHERE location = ?", (next_at.timestamp(), location))


def _after(now: datetime, anchor: datetime, every_hours: int) -> datetime:
    """The first time after `now` that is a whole number of steps from `anchor`."""
    step = timedelta(hours=every_hours)
    return anchor + step * ((now - anchor) // step + 1)
