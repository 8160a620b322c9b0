"""How are statistics and schedules kept, and are the pages' words all translated?"""

import sqlite3
from contextlib import closing
from datetime import date, datetime, time, timedelta

import pytest

from scova.errors import StorageError
from scova.server.jobs import schedules
from scova.server.records import statistics
from scova.server.records.statistics import Tallied

DAY = date(2030, 1, 31)


def test_queries_add_up_and_keep_their_latest_number_of_hits(tmp_path):
    statistics.store_searches(tmp_path, {"tea": Tallied(2, 0), "cocoa": Tallied(1, 4)}, DAY - timedelta(1))
    statistics.store_searches(tmp_path, {"tea": Tallied(1, 0), "cocoa": Tallied(1, 0)}, DAY)
    statistics.store_searches(tmp_path, {"tea": Tallied(1, 7)}, DAY)
    top = statistics.top_queries(tmp_path, 30, 10, DAY)
    assert [(it.query, it.searches, it.hits) for it in top] == [("tea", 4, 7), ("cocoa", 2, 0)]
    assert [it.query for it in statistics.top_queries(tmp_path, 30, 10, DAY, without_hits=True)] == ["cocoa"]
    assert [(it.searches, it.unanswered) for it in statistics.history(tmp_path, 3, DAY)] == [(0, 0), (3, 2), (3, 2)]


def test_corrected_and_loosely_answered_queries_are_listed_apart_from_those_with_no_hits(tmp_path):
    tally = statistics.QueryTally()
    tally.add("tea", 3, True, None)
    tally.put_back(tally.take())
    for search in [("tea", 5, False, None), ("Cofee", 2, False, "coffee"), ("hot drink", 4, True, None)]:
        tally.add(*search)
    tally.add("zzz", 0, True, None)
    statistics.store_searches(tmp_path, tally.take(), DAY)

    def listed(**which):
        return [(it.query, it.searches, it.corrected) for it in statistics.top_queries(tmp_path, 1, 9, DAY, **which)]

    assert listed()[0] == ("tea", 2, None)
    assert listed(inexact=True) == [("cofee", 1, "coffee"), ("hot drink", 1, None)]
    assert listed(without_hits=True) == [("zzz", 1, None)]
    assert len(listed(without_hits=True, inexact=True)) == 3
    assert statistics.history(tmp_path, 1, DAY)[0].unanswered == 1


@pytest.mark.parametrize("is_writable", [True, False])
def test_queries_of_format_1_are_read_even_where_they_cannot_be_upgraded(tmp_path, monkeypatch, is_writable):
    statistics.store_searches(tmp_path, {"tea": Tallied(2, 7)}, DAY)
    with closing(sqlite3.connect(tmp_path / "console.sqlite")) as db:
        db.executescript("ALTER TABLE queries DROP relaxed; ALTER TABLE queries DROP corrected; PRAGMA user_version=1")
    if not is_writable:  # No file mode stops root.
        monkeypatch.setattr("os.access", lambda *_, **__: False)
    assert statistics.top_queries(tmp_path, 1, 9, DAY) == [statistics.QueryCount("tea", 2, 7, False, None)]
    with closing(sqlite3.connect(tmp_path / "console.sqlite")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (2 if is_writable else 1,)


def queries_on(folder, day):
    return {it.query: it.searches for it in statistics.top_queries(folder, 365, 10, day)}


def run_on(folder, day, query):
    statistics.store_searches(folder, {query: Tallied(1, 0)}, day)
    statistics.forget_old_queries(folder, day)


@pytest.mark.parametrize("wrong_by", [400, 30, -400])
def test_a_wrong_clock_erases_nothing(tmp_path, wrong_by):
    for age in (80, 2, 1, 0):
        run_on(tmp_path, DAY - timedelta(age), "tea")
    run_on(tmp_path, DAY + timedelta(wrong_by), "cocoa")
    queries_on(tmp_path, DAY + timedelta(wrong_by))
    assert queries_on(tmp_path, DAY)["tea"] == 4
    assert sum(it.searches for it in statistics.history(tmp_path, 90, DAY)) == (5 if wrong_by > 0 else 4)


def test_queries_are_erased_in_time_after_a_long_stop_or_a_wrong_clock(tmp_path):
    run_on(tmp_path, DAY - timedelta(1), "embarrassing")
    run_on(tmp_path, DAY + timedelta(400), "embarrassing too")
    for later in (0, 100, 101, 102):
        run_on(tmp_path, DAY + timedelta(later), "tea")
    assert queries_on(tmp_path, DAY + timedelta(102)) == {"tea": 3}
    assert not any(b"embarrassing" in path.read_bytes() for path in tmp_path.iterdir())


def test_expired_queries_leave_the_file_but_their_totals_stay(tmp_path):
    statistics.store_searches(tmp_path, {"embarrassing": Tallied(1, 0)}, DAY)
    assert statistics.top_queries(tmp_path, 365, 10, DAY + timedelta(89))
    assert not statistics.top_queries(tmp_path, 365, 10, DAY + timedelta(90))
    statistics.set_keep_days(tmp_path, 0, DAY)
    statistics.store_searches(tmp_path, {"embarrassing": Tallied(1, 0)}, DAY)
    assert not any(b"embarrassing" in path.read_bytes() for path in tmp_path.iterdir())
    assert statistics.history(tmp_path, 1, DAY)[0].searches == 2


@pytest.mark.parametrize(
    ("every_hours", "first", "after_a_long_stop"),
    [
        (1, "01 10:15", "20 10:15"),
        (6, "01 15:15", "20 15:15"),
        (24, "02 03:15", "21 03:15"),
        (168, "02 03:15", "23 03:15"),
    ],
)
def test_a_schedule_keeps_its_time_of_day(tmp_path, every_hours, first, after_a_long_stop):
    now, later = datetime(2030, 1, 1, 10), datetime(2030, 1, 20, 10)
    schedules.set_schedule(tmp_path, "site", every_hours, time(3, 15), now)
    assert f"{schedules.read_schedules(tmp_path)['site'].next_at:%d %H:%M}" == first
    assert (schedules.due_locations(tmp_path, now), schedules.due_locations(tmp_path, later)) == ([], ["site"])
    schedules.mark_refreshed(tmp_path, "site", later)
    assert f"{schedules.read_schedules(tmp_path)['site'].next_at:%d %H:%M}" == after_a_long_stop


def test_a_newer_or_damaged_file_is_refused_by_name(tmp_path):
    with closing(sqlite3.connect(tmp_path / "console.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(StorageError, match="newer Scova"):
        statistics.keep_days(tmp_path)
    (tmp_path / "console.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match=r"console\.sqlite"):
        statistics.keep_days(tmp_path)
