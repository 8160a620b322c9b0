"""What does a crawl do with a web site that seems to be down?"""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sources.web.changed_sites.changes import ALL, DAY, PAGES, alarm, all_missing, prose, refuse_the_inner_pages
from support.http import Reply, links
from support.site import run_scova

from scova.crawl.run import CrawlError
from scova.errors import SourceError
from scova.sources.policy import decisions

MENU = "<nav>" + "".join(f'<a href="/">menu{chr(97 + n // 26)}{chr(97 + n % 26)}</a> ' for n in range(300)) + "</nav>"


def edit_every_page_but_the_first(web):
    for path in PAGES:
        web.article(path, text="updated")


def one_notice_everywhere(web):
    for path in PAGES:
        web.page(path, f"<title>Hetkinen</title><p>Palaamme pian. Pyyntö {path}")


def notice_under_the_usual_titles(web):
    for path in ALL:
        web.page(path, f"<title>Page {path}</title><p>This page is temporarily unavailable. Request {path}")


def notice_in_any_language_at_some_pages(web):
    for path in PAGES[:5]:
        web.page(path, f"<title>Page {path}</title><h1>Page {path}</h1><p>Huoltokatko")


def notice_for_any_address(web):
    web.fallback = lambda request: Reply(body="<title>Sorry</title><p>We are down for maintenance")
    for path in PAGES[:5]:
        web.remove(path)


def some_pages_sent_to_a_notice(web):
    web.page("/pause", "<p>Huoltokatko")
    for path in PAGES[:5]:
        web.redirect(path, "/pause", 307)


def home_is_a_placeholder(web):
    web.page("/", "<title>It works!</title><p>The server is installed.")


def home_is_a_notice_that_keeps_the_menu(web):
    web.page("/", "<title>Page /</title><p>Back soon." + links(*PAGES))


def home_sent_to_a_notice(web):
    web.page("/pause/", "<p>Down for maintenance")
    web.redirect("/", "/pause/", 302)


@pytest.mark.parametrize(
    "accident",
    [
        all_missing,
        one_notice_everywhere,
        notice_under_the_usual_titles,
        notice_in_any_language_at_some_pages,
        notice_for_any_address,
        some_pages_sent_to_a_notice,
        home_is_a_placeholder,
        home_is_a_notice_that_keeps_the_menu,
        home_sent_to_a_notice,
    ],
)
def test_outage_keeps_the_old_copy_until_forced(web, accident):
    web.star(*PAGES)
    web.crawl()
    accident(web)

    message = alarm(web)
    assert "outage" in message and "--force" in message and "console" in message
    assert web.find("about") == web.indexed == ALL

    assert not web.crawl(force=True).error
    assert web.find("about") != ALL
    assert not web.crawl().error


def test_notice_inside_a_large_menu_is_an_outage_but_a_banner_is_not(web):
    def publish(text):
        for path in ALL:
            web.page(path, f"<title>Page {path}</title>{MENU}{links(*PAGES)}<p>{text(path)}")

    publish(lambda path: f"{prose(path)} {prose(path)}")
    web.crawl()
    publish(lambda path: f"We will be down for maintenance on Sunday. <p>{prose(path)}")
    assert web.crawl().changed == len(ALL)
    publish(lambda path: "Huoltokatko")
    alarm(web)
    assert web.find(prose("/p03").split()[0]) == ["/p03"]
    assert web.find("huoltokatko") == []


def test_pages_that_must_be_read_again_wait_for_the_end_of_an_outage(web):
    web.star(*PAGES)
    web.crawl()
    notice_under_the_usual_titles(web)
    alarm(web, encoding="latin1")
    assert web.find("about") == ALL
    web.star(*PAGES)
    assert web.crawl().changed == len(ALL)


@pytest.mark.parametrize("change", [notice_under_the_usual_titles, edit_every_page_but_the_first])
def test_crawl_stopped_before_it_judged_the_changes_judges_them_when_resumed(web, monkeypatch, change):
    async def stopped(*arguments):
        raise SourceError("stopped")

    web.star(*PAGES)
    web.crawl()
    change(web)
    with monkeypatch.context() as patch, pytest.raises(SourceError, match="stopped"):
        patch.setattr("scova.sources.web.collect.settle", stopped)
        web.crawl()
    if change is notice_under_the_usual_titles:
        alarm(web)
    else:
        assert web.crawl().changed == len(PAGES)
    assert web.find("about") == ALL


def test_short_page_that_loses_its_menu_and_gains_the_login_box_of_all_pages_is_not_closed(web):
    web.page("/", f"<p>{prose('/home')}" + links("/short"))
    web.page("/short", f"{MENU}<p>oolong")
    web.crawl()
    web.page("/", f"<input type=password><p>{prose('/home')}" + links("/short"))
    web.page("/short", "<input type=password><p>oolong")
    assert web.crawl().notes == []
    assert web.find("oolong") == ["/short"]


def test_home_page_of_a_small_site_under_maintenance(web):
    web.star(*PAGES[:4])
    web.crawl()
    web.page("/", "<title>Page /</title><p>Huoltokatko")
    alarm(web)
    assert web.find("about") == ALL[:5]


def test_temporary_redirect_to_another_origin_is_not_crawled(web, other):
    web.star(*PAGES)
    web.crawl()
    for path in PAGES:
        web.redirect(path, other.url("/status"), 302)
    alarm(web)
    web.redirect("/", other.url("/status"), 302)
    assert other.url("/status") in alarm(web)
    with pytest.raises(CrawlError):
        web.index.crawl(web.url("/"), only=True)
    assert web.find("about") == web.indexed == ALL
    assert set(other.paths) == {"/robots.txt", "/status"}


def test_large_folder_that_is_emptied_is_kept_while_other_changes_are_published(web):
    inner, outer = [f"/docs/{n}" for n in range(22)], [f"/news/{n}" for n in range(30)]
    web.star("/docs/", *outer)
    web.article("/docs/", *inner)
    for path in inner:
        web.article(path)
    web.crawl()
    web.article("/docs/")
    for path in [*inner, "/news/0"]:
        web.remove(path)
    web.article("/news/1", text="oolong")

    assert f"22 pages under {web.url('/docs/')} vanished" in alarm(web)

    assert web.indexed == sorted(["/", "/docs/", *inner, *outer[1:]])
    assert web.find("oolong") == ["/news/1"]


@pytest.mark.parametrize("change", [all_missing, refuse_the_inner_pages])
def test_change_is_accepted_after_three_crawls_and_a_week_but_not_after_a_jump_of_the_clock(web, clock, change):
    web.star(*PAGES)
    web.crawl()
    change(web)
    for day in (0, 1, 400, 2):
        clock(day)
        alarm(web)
    clock(8)
    assert "now accepted" in web.crawl().notes[0]
    assert web.indexed == ["/"]


def test_outage_that_ends_starts_the_count_again(web, clock):
    web.star(*PAGES)
    web.crawl()
    for day in (0, 8):
        clock(day)
        all_missing(web)
        alarm(web)
        alarm(web)
        web.star(*PAGES)
        assert not web.crawl().error


@given(st.lists(st.integers(0, 3600), min_size=1, max_size=8), st.integers(0, 8), st.integers(-(10**10), 10**10))
def test_one_wrong_reading_of_the_clock_never_makes_a_week(gaps, place, error):
    times = [sum(gaps[:count]) for count in range(len(gaps))]
    times.insert(place, error + (100 * DAY if error >= 0 else -100 * DAY))
    streak = None
    for now in times:
        streak = decisions.seen_again(streak, now)
        assert not decisions.is_accepted(streak, force=False)


def test_sitemap_is_not_trusted_after_the_clock_was_ahead(web, clock):
    web.star("/a")
    entry = f"<url><loc>{web.url('/a')}</loc><lastmod>2020-01-01</lastmod></url>"
    web.file("/sitemap.xml", f"<urlset>{entry}</urlset>", "application/xml")
    clock(400)
    web.crawl()
    web.article("/a", text="oolong")
    clock(8)
    web.crawl()
    assert web.find("oolong") == ["/a"]


def test_quiet_command_tells_of_an_alarm_and_exits_with_1(web):
    web.star(*PAGES)
    web.crawl()
    all_missing(web)
    done = run_scova("crawl", "--quiet", "--index", web.index.folder)
    assert (done.returncode, done.stdout) == (1, "")
    assert "12 of 13 pages vanished" in done.stderr
    assert "12 of 13 pages vanished" in run_scova("status", "--index", web.index.folder).stdout
