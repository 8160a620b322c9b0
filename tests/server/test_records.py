"""How are statistics and schedules kept, and are the pages' words all translated?"""

import json
import re
import sqlite3
from contextlib import closing
from datetime import date, datetime, time, timedelta
from importlib.resources import files
from pathlib import Path

import pytest

from scova.errors import StorageError
from scova.server.jobs import schedules
from scova.server.pages.translations import preferred_language
from scova.server.records import statistics

DAY = date(2030, 1, 31)
WEB = Path(str(files("scova.server")))


def test_queries_add_up_and_keep_their_latest_number_of_hits(tmp_path):
    statistics.store_searches(tmp_path, {"tea": (2, 0), "cocoa": (1, 4)}, DAY - timedelta(1))
    statistics.store_searches(tmp_path, {"tea": (1, 0), "cocoa": (1, 0)}, DAY)
    statistics.store_searches(tmp_path, {"tea": (1, 7)}, DAY)
    top = statistics.top_queries(tmp_path, 30, 10, DAY)
    assert [(it.query, it.searches, it.hits) for it in top] == [("tea", 4, 7), ("cocoa", 2, 0)]
    assert [it.query for it in statistics.top_queries(tmp_path, 30, 10, DAY, without_hits=True)] == ["cocoa"]
    assert [(it.searches, it.unanswered) for it in statistics.history(tmp_path, 3, DAY)] == [(0, 0), (3, 2), (3, 2)]


def queries_on(folder, day):
    return {it.query: it.searches for it in statistics.top_queries(folder, 365, 10, day)}


def run_on(folder, day, query):
    statistics.store_searches(folder, {query: (1, 0)}, day)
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
    statistics.store_searches(tmp_path, {"embarrassing": (1, 0)}, DAY)
    assert statistics.top_queries(tmp_path, 365, 10, DAY + timedelta(89))
    assert not statistics.top_queries(tmp_path, 365, 10, DAY + timedelta(90))
    statistics.set_keep_days(tmp_path, 0, DAY)
    statistics.store_searches(tmp_path, {"embarrassing": (1, 0)}, DAY)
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


@pytest.mark.parametrize(
    ("header", "language"),
    [("", "en"), ("zh-TW,zh;q=0.9", "zh"), ("de, en;q=0.5, IT;q=0.8", "it"), ("ja;q=0, fr", "en"), ("it;q=x,ja", "ja")],
)
def test_the_browsers_best_language_is_chosen(header, language):
    assert preferred_language(header) == language


@pytest.mark.parametrize("language", ["it", "zh", "ja"])
def test_every_text_is_translated_with_its_placeholders(language):
    code = "".join(path.read_text("utf-8") for path in WEB.rglob("*") if path.suffix in (".html", ".py", ".js"))
    calls = re.findall(r"""\b(?:_|say|translate)\((?:[\w.()]+, )?(?:"([^"]+)"|'([^']+)')""", code)
    translated = json.loads((WEB / "locales" / f"{language}.json").read_text("utf-8"))
    assert {double or single for double, single in calls} == set(translated)
    for english, text in translated.items():
        assert sorted(re.findall(r"{\w*}", english)) == sorted(re.findall(r"{\w*}", text))
