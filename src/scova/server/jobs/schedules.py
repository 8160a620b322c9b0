"""When is each source refreshed next?"""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from pathlib import Path

from scova.server.records.database import records

WEEK_HOURS = 168
_MAX_SUMMER_TIME_HOURS = 2


@dataclass(frozen=True)
class Schedule:
    every_hours: int
    next_at: datetime  # on the server's wall clock, so that 03:00 stays 03:00 in summer


def read_schedules(folder: Path) -> dict[str, Schedule]:
    with records(folder) as db:
        rows = db.execute("SELECT location, every_hours, next_at FROM schedules")
        return {location: Schedule(hours, datetime.fromisoformat(at)) for location, hours, at in rows}


def set_schedule(
    folder: Path, location: str, every_hours: int, at: time, now: datetime, weekday: int | None = None
) -> None:
    """Refresh at `at` and every so many hours from then on; 0 hours removes the schedule.

    A weekly one may name its `weekday`, from 0 for Monday.
    """
    with records(folder) as db:
        db.execute("DELETE FROM schedules WHERE location = ?", (location,))
        if every_hours:
            first = _after(now, datetime.combine(now.date(), at), min(every_hours, 24))
            if every_hours == WEEK_HOURS and weekday is not None:
                first += timedelta(days=(weekday - first.weekday()) % 7)
            db.execute("INSERT INTO schedules VALUES (?, ?, ?)", (location, every_hours, first.isoformat()))


def due_locations(folder: Path, now: datetime) -> list[str]:
    """A schedule that a wrong clock carried far ahead is first brought back to its next turn."""
    schedules = read_schedules(folder)
    for location, schedule in schedules.items():
        # The hour that comes twice when summer time ends has a turn again only in an hourly schedule.
        slack_hours = min(schedule.every_hours - 1, _MAX_SUMMER_TIME_HOURS)
        if schedule.next_at > now + timedelta(hours=schedule.every_hours + slack_hours):
            _move_to_next_turn(folder, location, schedule, now)
    return [location for location, schedule in schedules.items() if schedule.next_at <= now]


def mark_refreshed(folder: Path, location: str, now: datetime) -> None:
    """Move a due schedule on. Runs missed while the server was down count as this one."""
    if (schedule := read_schedules(folder).get(location)) and schedule.next_at <= now:
        _move_to_next_turn(folder, location, schedule, now)


def _move_to_next_turn(folder: Path, location: str, schedule: Schedule, now: datetime) -> None:
    next_at = _after(now, schedule.next_at, schedule.every_hours)
    with records(folder) as db:
        db.execute("UPDATE schedules SET next_at = ? WHERE location = ?", (next_at.isoformat(), location))


def _after(now: datetime, anchor: datetime, every_hours: int) -> datetime:
    """The first time after `now` that is a whole number of steps from `anchor`."""
    step = timedelta(hours=every_hours)
    return anchor + step * ((now - anchor) // step + 1)
