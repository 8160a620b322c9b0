"""How are searches, clicks and schedules kept?"""

import sqlite3
from contextlib import closing
from datetime import date, datetime, time, timedelta

import pytest

from scova.errors import StorageError
from scova.server.jobs import schedules
from scova.server.records import statistics
from scova.server.records.query_lists import LISTS, QueryCount, clicks_by_link, counted_queries
from scova.server.records.tally import Asked, Counts, QueryTally, Tallied, link_key

DAY = date(2030, 1, 31)


def store(folder, searches, day):
    statistics.store_counts(folder, Counts({Asked(query): it for query, it in searches.items()}), day)


def top(folder, day, which=None, with_private=False):
    return list(filter(LISTS.get(which), counted_queries(folder, 365, day, with_private=with_private)))


def test_queries_add_up_and_keep_their_latest_number_of_hits(tmp_path):
    store(tmp_path, {"tea": Tallied(2, 0), "cocoa": Tallied(1, 4)}, DAY - timedelta(1))
    store(tmp_path, {"tea": Tallied(1, 0), "cocoa": Tallied(1, 0)}, DAY)
    store(tmp_path, {"tea": Tallied(1, 7)}, DAY)
    assert [(it.query, it.searches, it.hits) for it in top(tmp_path, DAY)] == [("tea", 4, 7), ("cocoa", 2, 0)]
    assert [it.query for it in top(tmp_path, DAY, "no_hits")] == ["cocoa"]
    assert [(it.searches, it.unanswered) for it in statistics.history(tmp_path, 3, DAY)] == [(0, 0), (3, 2), (3, 2)]


def test_corrected_and_loosely_answered_queries_are_listed_apart_from_those_with_no_hits(tmp_path):
    tally = QueryTally()
    tally.add("tea", 3, True, None)
    tally.put_back(tally.take())
    for search in [("tea", 5, False, None), ("Cofee", 2, False, "coffee"), ("hot drink", 4, True, None)]:
        tally.add(*search)
    tally.add("zzz", 0, True, None)
    statistics.store_counts(tmp_path, tally.take(), DAY)

    def listed(*which):
        return [(it.query, it.searches, it.corrected) for it in top(tmp_path, DAY, *which)]

    assert listed()[0] == ("tea", 2, None)
    assert listed("inexact") == [("cofee", 1, "coffee"), ("hot drink", 1, None)]
    assert listed("no_hits") == [("zzz", 1, None)]
    assert statistics.history(tmp_path, 1, DAY)[0].unanswered == 1


@pytest.mark.parametrize("is_writable", [True, False])
def test_queries_of_format_1_are_read_even_where_they_cannot_be_upgraded(tmp_path, monkeypatch, is_writable):
    store(tmp_path, {"tea": Tallied(2, 7)}, DAY)
    with closing(sqlite3.connect(tmp_path / "console.sqlite")) as db:
        db.executescript(
            "CREATE TABLE old AS SELECT day, query, searches, hits FROM queries; DROP TABLE queries; DROP TABLE clicks;"
            "ALTER TABLE old RENAME TO queries; PRAGMA user_version = 1"
        )
    if not is_writable:  # No file mode stops root.
        monkeypatch.setattr("os.access", lambda *_, **__: False)
    assert top(tmp_path, DAY) == [QueryCount("tea", 2, 7, False, None)]
    with closing(sqlite3.connect(tmp_path / "console.sqlite")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (2 if is_writable else 1,)


def store_clicks(folder, day, query, searches, ranks, *, is_private=False):
    tally = QueryTally()
    for _ in range(searches):
        tally.add(query, 9, False, None, is_private=is_private)
    for rank in ranks:
        tally.add_click(query.upper(), rank, f"https://tea.test/{rank}#top", is_private=is_private)
        tally.put_back(tally.take())
    statistics.store_counts(folder, tally.take(), day)


def test_queries_with_few_or_low_clicks_are_listed(tmp_path):
    for query, searches, ranks in [("good", 3, [1, 3, 9]), ("none", 2, []), ("stray", 11, [1]), ("low", 3, [2, 4, 4])]:
        store_clicks(tmp_path, DAY, query, searches, ranks)
    assert [it.query for it in top(tmp_path, DAY, "no_clicks")] == ["stray", "none"]
    assert [(it.query, it.clicks, it.low_clicks) for it in top(tmp_path, DAY, "low_clicks")] == [("low", 3, 2)]
    assert clicks_by_link(tmp_path, "Low", 9, DAY, with_private=False)[link_key("https://tea.test/4")] == 2


def test_a_click_needs_a_recent_search_and_goes_when_that_goes(tmp_path):
    store_clicks(tmp_path, DAY - timedelta(1), "embarrassing", 1, [])
    store_clicks(tmp_path, DAY, "embarrassing", 0, [1])  # just after midnight
    store_clicks(tmp_path, DAY, "forged", 0, [1])
    assert [(it.query, it.clicks) for it in top(tmp_path, DAY)] == [("embarrassing", 1)]
    assert not any(text in path.read_bytes() for path in tmp_path.iterdir() for text in (b"forged", b"tea.test"))
    statistics.set_keep_days(tmp_path, 0, DAY)
    store_clicks(tmp_path, DAY, "embarrassing", 1, [1])
    assert not any(b"embarrassing" in path.read_bytes() for path in tmp_path.iterdir())


def test_a_day_holds_a_bounded_number_of_clicks(tmp_path, monkeypatch):
    for module in ("tally", "statistics"):
        monkeypatch.setattr(f"scova.server.records.{module}.MAX_ROWS_A_DAY", 5)
    store_clicks(tmp_path, DAY, "tea", 1, range(1, 50))
    store_clicks(tmp_path, DAY, "tea", 1, range(50, 99))
    assert len(clicks_by_link(tmp_path, "tea", 1, DAY, with_private=True)) == 5


def test_what_staff_asked_and_clicked_is_only_for_a_reader_of_everything(tmp_path):
    store_clicks(tmp_path, DAY, "tea", 1, [])
    for query in ("tea", "layoffs"):
        store_clicks(tmp_path, DAY, query, 2, [1], is_private=True)
    assert [(it.query, it.searches, it.clicks) for it in top(tmp_path, DAY)] == [("tea", 1, 0)]
    assert not clicks_by_link(tmp_path, "tea", 1, DAY, with_private=False)
    assert [(it.searches, it.clicks) for it in top(tmp_path, DAY, with_private=True)] == [(3, 1), (2, 1)]


@pytest.mark.parametrize(
    ("followed", "hit", "other"),
    [
        ("https://a.test/citt%C3%A0#brew:~:text=tea", "https://a.test/città", "https://a.test/"),
        ("https://a.test/#/guide:~:text=tea", "https://a.test/#/guide", "https://a.test/#/faq"),
        ("https://a.test/#/guide#install", "https://a.test/#/guide", "https://a.test/"),
        ("https://a.test/search/open/0a1b/x.pdf#page=2", "open/0a1b/x.pdf", "open/0a1c/x.pdf"),
        ("https://a.test/browse?url=ftp://f.test/a%2520b/&ui=it", "ftp://f.test/a%20b/", "ftp://f.test/"),
    ],
)
def test_every_link_to_a_hit_has_its_key(followed, hit, other):
    assert link_key(followed) == link_key(hit) != link_key(other)


def queries_on(folder, day):
    return {it.query: it.searches for it in top(folder, day)}


def run_on(folder, day, query):
    store(folder, {query: Tallied(1, 0)}, day)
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
    store(tmp_path, {"embarrassing": Tallied(1, 0)}, DAY)
    assert top(tmp_path, DAY + timedelta(89))
    assert not top(tmp_path, DAY + timedelta(90))
    statistics.set_keep_days(tmp_path, 0, DAY)
    store(tmp_path, {"embarrassing": Tallied(1, 0)}, DAY)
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
