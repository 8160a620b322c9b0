"""Does every kind of source answer the same change in the same way?"""

import time
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from support.kinds import KINDS, TOP, source_of_kind
from support.site import run_scova

import scova
from scova.sources.policy import alarms

DAY = 24 * 3600


def files(folder, count):
    return [f"{folder}/oolong-{folder}-{number}.html" for number in range(count)]


HR, NEWS, MANUAL = files("hr", 2), files("news", 4), files("manual", 14)
ALL = HR + NEWS + MANUAL


class Crawled:
    """A source with an index that has crawled it."""

    def __init__(self, source, index):
        self.source, self.index = source, index

    def crawl(self, files=None, closed=(), **settings):
        """Is the source failing? The command and the status must agree."""
        if files is not None:
            self.source.publish(files, closed)
        try:
            self.index.crawl(self.source.location, **self.source.settings | settings)
            has_failed = False
        except scova.SourceError:
            has_failed = True
        assert (bool(self.status.error), bool(self.status.failing_since)) == (has_failed, has_failed)
        return has_failed

    @property
    def status(self):
        return self.index.status().sources[0]

    def finds_just(self, files):
        """By text or by name."""
        hits = self.index.search("oolong OR *.html", limit=1000).hits
        paths = {"/".join(urlsplit(hit.url).path.split("/")[-2:]) for hit in hits if hit.url.endswith(".html")}
        assert paths == set(files)
        return True


@pytest.fixture(params=KINDS)
def crawled(request, tmp_path):
    with source_of_kind(request.param) as source, scova.Index(tmp_path / "index") as index:
        crawled = Crawled(source, index)
        crawled.kind = request.param
        assert not crawled.crawl(ALL)
        yield crawled


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=time.time())
    monkeypatch.setattr(alarms, "time", SimpleNamespace(time=lambda: clock.now))
    return clock


def test_edits_deletions_and_moves_raise_no_alarm(crawled):
    assert crawled.finds_just(ALL)
    edited = HR + NEWS[1:] + MANUAL[3:] + files("shop", 2)
    moved = [path.replace("manual/", "guide/") for path in edited]
    without_a_folder = [path for path in moved if not path.startswith("news/")]
    for now in (edited, moved, without_a_folder):
        assert not crawled.crawl(now)
        assert crawled.finds_just(now)
        assert not crawled.status.notes


def test_a_little_that_is_closed_is_withheld_with_no_alarm(crawled):
    assert not crawled.crawl(ALL, ["hr/"])
    assert crawled.finds_just(NEWS + MANUAL)
    assert not crawled.crawl(ALL)
    assert crawled.finds_just(ALL)


@pytest.mark.parametrize(
    ("closed", "left"),
    [(["manual/"], HR + NEWS), (["hr/", "news/", "manual/"], []), ([TOP], [])],
    ids=["much", "all", "top"],
)
def test_much_that_is_closed_is_withheld_with_an_alarm_until_it_is_open(crawled, closed, left):
    for _ in range(2):
        assert crawled.crawl(ALL, closed)
        assert crawled.finds_just(left)
        assert crawled.status.has_alarm
        assert "closed" in crawled.status.error
    assert not crawled.crawl(ALL)
    assert crawled.finds_just(ALL)


def test_what_is_closed_stays_withheld_through_an_outage_and_a_reindex(crawled):
    crawled.crawl(ALL, ["manual/"])
    crawled.source.break_down()
    assert crawled.crawl()
    crawled.index.reindex()
    assert crawled.finds_just(HR + NEWS)


def test_what_is_closed_during_an_outage_is_withheld_all_the_same(crawled):
    assert crawled.crawl(HR + NEWS[:1], ["hr/"])
    assert crawled.finds_just(NEWS + MANUAL)


def test_force_accepts_that_much_is_closed(crawled):
    assert crawled.crawl(ALL, ["manual/"])
    assert not crawled.crawl(force=True)
    assert not crawled.crawl()
    assert crawled.finds_just(HR + NEWS)


def test_an_outage_keeps_the_old_copy_and_ends_by_itself(crawled):
    crawled.source.publish(HR[:1])
    command = run_scova("crawl", "--quiet", "--index", crawled.index.folder)
    assert (command.returncode, "--force" in command.stderr) == (1, True)
    assert crawled.finds_just(ALL)
    assert crawled.status.has_alarm
    assert not crawled.crawl(ALL[1:])
    assert crawled.finds_just(ALL[1:])


def test_force_accepts_an_outage(crawled):
    assert crawled.crawl(HR)
    assert not crawled.crawl(force=True)
    assert crawled.finds_just(HR)
    assert not crawled.crawl()


@pytest.mark.parametrize("days", [(0, 0, 0, 8), (0, 8, 0)], ids=["three crawls are not enough", "nor is a week"])
def test_an_outage_is_accepted_after_three_crawls_and_a_week(crawled, clock, days):
    crawled.source.publish(HR)
    for passed in days[:-1]:
        clock.now += passed * DAY
        assert crawled.crawl()
        assert crawled.finds_just(ALL)
    clock.now += days[-1] * DAY
    assert not crawled.crawl()
    assert crawled.finds_just(HR)


def test_a_source_that_cannot_be_read_keeps_all(crawled):
    crawled.source.break_down()
    assert crawled.crawl()
    assert crawled.finds_just(ALL)


@pytest.mark.parametrize("crawled", [kind for kind in KINDS if kind != "warc"], indirect=True)
def test_a_large_folder_that_lists_as_empty_is_kept_unless_its_files_moved(crawled):
    """An archive has no folders that could be seen to be empty."""
    disk, others = files("disk", 25), ALL + files("shop", 30)
    crawled.source.folders = ["disk/"]
    assert not crawled.crawl(others + disk)
    assert crawled.crawl(others[1:])
    assert crawled.finds_just(others[1:] + disk)
    moved = others + [path.replace("disk/", "moved/") for path in disk]
    assert not crawled.crawl(moved)
    assert crawled.finds_just(moved)
