"""Are `unavailable_after`, and a robots meta tag under the crawler's given name, obeyed by every kind of source?"""

import time
from datetime import UTC, datetime

import pytest
from support.site import paths
from support.warc import record

from scova.pages.directives import robot_directives, unavailable_after

DEADLINE = datetime(2090, 6, 25, 15, tzinfo=UTC).timestamp()
DIRECTIVE = "unavailable_after: Sunday, 25 Jun 2090 15:00:00 GMT"
META = f'<meta name="robots" content="{DIRECTIVE}">'


@pytest.fixture
def pass_deadline(monkeypatch):
    return lambda: monkeypatch.setattr(time, "time", lambda: DEADLINE + 1)


@pytest.mark.parametrize(
    ("date", "hours_later"),
    [
        ("25 Jun 2090 15:00:00 GMT", 0),
        ("Sunday, 25-Jun-2090 15:00:00 PST", 8),
        ("2090-06-25T17:00:00+02:00", 0),
        ("2090-06-25t15:00:00z", 0),
        ("2090-06-25", 9),
        ("25 June 2090", 9),
        ("June 25, 2090", 9),
    ],
)
def test_dates_are_read_among_other_directives(date, hours_later):
    directives = robot_directives(f"nosnippet, Unavailable_After: {date}, nofollow")
    assert unavailable_after(directives) == DEADLINE + hours_later * 3600
    assert {"nosnippet", "nofollow"} < directives


def test_a_date_does_not_swallow_a_directive_that_follows_without_a_comma():
    directives = robot_directives("unavailable_after: 25 Jun 2090 15:00:00 GMT noindex")
    assert "noindex" in directives and unavailable_after(directives) == DEADLINE


def test_what_is_no_date_is_passed_over():
    assert robot_directives("unavailable_after: soon, noindex") == {"noindex"}


def test_a_site_loses_unchanged_pages_once_their_day_has_passed(web, pass_deadline):
    web.star("/meta", "/header", "/other", "/past", "/stays")
    web.article("/meta", head=META)
    web.article("/header", headers={"X-Robots-Tag": f"scova: {DIRECTIVE}"})
    web.article("/other", headers={"X-Robots-Tag": f"otherbot: {DIRECTIVE}"})
    web.article("/past", head='<meta name="robots" content="unavailable_after: 2020-01-01">')
    web.crawl()
    assert web.indexed == ["/", "/header", "/meta", "/other", "/stays"]
    pass_deadline()
    web.crawl()
    assert web.indexed == ["/", "/other", "/stays"]
    assert web.log == dict.fromkeys(["/meta", "/header", "/past"], "noindex")


def test_so_do_a_folder_and_an_archive(site, tmp_path, pass_deadline):
    site.page("/offer", META + "<p>tea offer")
    site.page("/stays", "<p>tea stays")
    archive = tmp_path / "site.warc"
    header = record("/header", "<p>tea sale", headers=[f"X-Robots-Tag: {DIRECTIVE}"])
    archive.write_bytes(record("/meta", META + "<p>tea fair") + header + record("/kept", "<p>tea kept"))
    site.index.crawl(archive)
    assert len(site.crawl().search("tea").hits) == 5
    pass_deadline()
    site.index.crawl(archive)
    assert sorted(paths(site.crawl().search("tea"))) == ["/kept", "/stays.html"]


def test_a_meta_tag_under_the_user_agents_name_counts_while_that_is_the_name(web):
    web.star("/a", "/b", "/c")
    web.article("/a", head='<meta name="Campus-Search" content="noindex">')
    assert web.crawl().pages == 4
    web.crawl(user_agent="Mozilla/5.0 (compatible; Campus-Search/2)")
    assert web.indexed == ["/", "/b", "/c"]
    assert web.crawl(user_agent="Other/1").pages == 4


def test_in_a_folder_too(site):
    site.page("/a", '<meta name="campus" content="noindex"><p>tea one')
    site.page("/b", "<p>tea two")
    assert [site.index.crawl(site.root, user_agent=name).sources[0].pages for name in ("a", "Campus/1", "a")] == [
        2,
        1,
        2,
    ]
