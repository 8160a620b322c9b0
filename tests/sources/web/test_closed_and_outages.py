"""What does a crawl do with a web site that its owner closed, that seems to be down, or that was only changed?"""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.documents import with_password
from support.http import Reply, Server, links
from support.site import run_scova

from scova.crawl.run import CrawlError
from scova.errors import SourceError
from scova.sources.policy import decisions

PAGES = [f"/p{number:02}" for number in range(12)]
ALL = ["/", *PAGES]
DAY = 24 * 3600
LOGIN = '<title>Sign in</title><form><input name="u"><input type="password"><input type=hidden value="{}"></form>'
NOINDEX = '<meta name="robots" content="noindex">'
MENU = "<nav>" + "".join(f'<a href="/">menu{chr(97 + n // 26)}{chr(97 + n % 26)}</a> ' for n in range(300)) + "</nav>"


@pytest.fixture
def clock(monkeypatch):
    """`clock(days)` sets it so far ahead."""
    real = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: real() + days * DAY)


@pytest.fixture
def other():
    with Server() as server:
        server.fallback = lambda request: Reply(body=f"<p>foreign {request.target}" + links("/one", "/two"))
        yield server


def alarm(web, **settings):
    """The message of a crawl that must fail."""
    with pytest.raises(CrawlError) as raised:
        web.crawl(**settings)
    status = web.index.status().sources[0]
    assert status.has_alarm and status.failing_since and status.error == str(raised.value)
    return status.error


def prose(path):
    """Words that no other page has."""
    stem = path[1:].translate(str.maketrans("0123456789", "ghijklmnop"))
    return " ".join(f"{stem}word{chr(97 + n)}" for n in range(26))


def refuse_all(status):
    def change(web):
        for path in ALL:
            web.fail(path, status)

    return change


def refuse_the_inner_pages(web):
    for path in PAGES:
        web.fail(path, 403)


def ban_robots(web):
    web.file("/robots.txt", "User-agent: *\nDisallow: /")


def say_noindex(web):
    for path in ALL:
        web.article(path, head='<meta name="robots" content="noindex, nofollow">')


def say_noindex_even_in_a_304(web):
    for path in ALL:
        web.script(path, Reply(304, headers={"X-Robots-Tag": "noindex"}))


def send_all_to_login(web):
    web.page("/enter", LOGIN)
    for path in ALL:
        web.redirect(path, f"/enter?next={path}", 302)


def send_the_inner_pages_to_login(web):
    web.page("/enter", NOINDEX + LOGIN)
    for path in PAGES:
        web.redirect(path, f"/enter?next={path}", 302)


def send_all_to_a_login_with_no_password_field(web):
    web.page("/sso/start", "<title>Welcome</title><input type=email>")
    for path in ALL:
        web.redirect(path, "/sso/start", 302)


def show_login_everywhere(web):
    for path in ALL:
        web.page(path, LOGIN.format(path))


def show_login_under_the_usual_titles(web):
    for path in PAGES:
        web.page(path, f"<title>Page {path}</title><p>Please sign in to read this.")


@pytest.mark.parametrize(
    "close",
    [
        *map(refuse_all, (401, 403, 451)),
        refuse_the_inner_pages,
        ban_robots,
        say_noindex,
        say_noindex_even_in_a_304,
        send_all_to_login,
        send_the_inner_pages_to_login,
        send_all_to_a_login_with_no_password_field,
        show_login_everywhere,
        show_login_under_the_usual_titles,
    ],
)
def test_closed_site_is_withheld_at_once_and_comes_back(web, close):
    web.star(*PAGES)
    web.crawl()
    routes = dict(web.routes)
    close(web)

    for _ in range(2):
        assert "closed" in alarm(web)
        assert web.find("about") in ([], ["/"])
        assert web.indexed in ([], ["/"])
    assert web.index.page(web.url("/p03")) is None

    web.routes = routes
    status = web.crawl()
    assert (status.changed, status.has_alarm, status.failing_since) == (0, False, None)
    assert web.find("about") == ALL


def test_withheld_pages_come_back_without_a_download_and_files_with_them(web):
    web.star(*PAGES, "/tea.zip")
    web.file("/tea.zip", b"PK", "application/zip")
    web.crawl()
    ban_robots(web)
    alarm(web)
    web.index.reindex()
    assert web.indexed == []
    web.remove("/robots.txt")
    web.crawl()
    assert [path for path, status in web.statuses if status == 200] == ["/tea.zip"]
    assert web.indexed == [*ALL, "/tea.zip"]


def test_login_on_another_origin_closes_the_site(web, other):
    web.star(*PAGES)
    web.crawl()
    other.page("/door", LOGIN)
    for path in PAGES:
        web.redirect(path, other.url(f"/door?back={path}"), 302)
    assert "12 of 13 pages are closed by a login page" in alarm(web)
    web.redirect("/", other.url("/door"), 302)
    assert "the start URL is closed" in alarm(web)
    assert web.indexed == []


def test_closed_pages_are_withheld_during_an_outage_even_if_nothing_links_to_them(web):
    web.star(*PAGES)
    web.crawl()
    web.page("/", "<title>Shop</title><p>Down for maintenance")
    web.fail("/p03", 403)
    assert "outage" in alarm(web)
    assert web.find("about") == [path for path in ALL if path != "/p03"]


def test_one_closed_page_ends_the_trust_in_the_sitemap(web):
    web.star(*PAGES)
    entries = "".join(f"<url><loc>{web.url(path)}</loc><lastmod>2020-01-01</lastmod></url>" for path in PAGES[1:])
    web.file("/sitemap.xml", f"<urlset>{entries}</urlset>", "application/xml")
    web.crawl()
    refuse_the_inner_pages(web)
    alarm(web)
    assert web.indexed == ["/"]


def test_page_limit_does_not_keep_closed_pages_public(web):
    web.article("/", "/p00", "/p01")
    for path, following in zip(PAGES, [*PAGES[1:], "/"], strict=True):
        web.article(path, following)
    web.crawl()
    for path in [PAGES[0], *PAGES[2:]]:
        web.fail(path, 403)
    alarm(web, max_pages=2)
    assert web.indexed == ["/", "/p01"]


@pytest.mark.parametrize("close", [refuse_all(403), ban_robots, send_all_to_login, show_login_everywhere])
@pytest.mark.parametrize("named", ["/", "/p00"])
def test_refresh_of_one_page_finds_the_site_closed(web, close, named):
    web.star(*PAGES)
    web.crawl()
    close(web)
    with pytest.raises(CrawlError, match="the start URL is closed"):
        web.index.crawl(web.url(named), only=True)
    assert web.indexed == []


def test_few_closed_pages_go_with_a_warning_and_no_alarm(web):
    web.star(*PAGES, "/a.pdf")
    web.file("/a.pdf", "<p>salaries", "text/html")
    web.crawl()
    web.file("/a.pdf", with_password("a.pdf"), "application/pdf")
    web.fail("/p00", 401)
    assert "2 of 14 pages are closed" in web.crawl().notes[0]
    assert web.find("salaries") == []
    assert web.log == {"/a.pdf": "password", "/p00": "forbidden"}
    assert web.crawl().notes == []


@pytest.mark.parametrize("expire", [refuse_all(401), refuse_the_inner_pages, send_all_to_login, show_login_everywhere])
def test_private_source_whose_login_expired_is_an_outage(web, expire):
    web.star(*PAGES)
    web.crawl(cookie="session=1")
    expire(web)
    assert "its own login may have expired" in alarm(web)
    assert web.find("about") == ALL
    assert web.index.status().sources[0].private


def test_private_source_is_still_closed_by_robots(web):
    web.star(*PAGES)
    web.crawl(cookie="session=1")
    ban_robots(web)
    assert "closed" in alarm(web)
    assert web.indexed == []


def test_site_closed_for_good_is_deleted_with_force(web):
    web.star(*PAGES)
    web.crawl()
    refuse_the_inner_pages(web)
    alarm(web)
    assert web.crawl(force=True).pages == 1
    assert not web.crawl().notes
    web.star(*PAGES)
    assert web.crawl().changed == len(PAGES)


def edit_every_page_but_the_first(web):
    for path in PAGES:
        web.article(path, text="updated")


def all_missing(web):
    for path in PAGES:
        web.remove(path)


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


def edit_every_page(web):
    for path in ALL:
        web.article(path, *PAGES, text="updated")


def shorten_every_page(web):
    for path in PAGES:
        web.page(path, f"<title>Page {path}</title><p>{path}")


def delete_a_third(web):
    web.article("/", *PAGES[4:])
    for path in PAGES[:4]:
        web.remove(path)


def delete_a_third_on_a_site_that_answers_200_for_anything(web):
    web.fallback = lambda request: Reply(body="<title>Sorry</title><p>There is no such page")
    for path in PAGES[:4]:
        web.remove(path)


def merge_a_third_into_one_page(web):
    for path in PAGES[:4]:
        web.redirect(path, "/p11", 301)


def redesign_with_one_title_and_a_login_box(web):
    for path in ALL:
        box = '<form><input type="password"></form>'
        web.page(path, f"<title>Tea</title>{box}<p>Page {path}. All about {path}. {prose(path)}{links(*PAGES)}")


def rewrite_the_home_page(web):
    web.page("/", "<title>Welcome</title><p>Quite another text." + links(*PAGES))


def announce_maintenance_on_the_home_page(web):
    web.article("/", *PAGES, text="We will be down for maintenance on Sunday.")


def give_every_page_a_new_address(web):
    all_missing(web)
    web.star(*(f"/new{path}" for path in PAGES))


def send_the_home_page_to_a_language(web):
    web.star(*(f"/en{path}" for path in PAGES))
    web.routes["/en/"] = web.routes["/"]
    web.redirect("/", "/en/", 302)


@pytest.mark.parametrize(
    "change",
    [
        edit_every_page,
        shorten_every_page,
        delete_a_third,
        delete_a_third_on_a_site_that_answers_200_for_anything,
        merge_a_third_into_one_page,
        redesign_with_one_title_and_a_login_box,
        rewrite_the_home_page,
        announce_maintenance_on_the_home_page,
        give_every_page_a_new_address,
        send_the_home_page_to_a_language,
    ],
)
def test_ordinary_change_raises_no_alarm_and_gives_what_a_first_crawl_would(web, change):
    def seen():
        return {path: web.index.page(web.url(path)).body for path in web.indexed}

    web.star(*PAGES)
    web.crawl()
    change(web)
    assert web.crawl().notes == []
    refreshed = seen()
    web.index.remove(web.url())
    web.crawl()
    assert refreshed == seen()


@pytest.mark.parametrize("moved", [ALL, PAGES])
def test_permanent_move_to_another_origin_raises_no_alarm(web, other, moved):
    web.star(*PAGES)
    web.crawl()
    other.routes = dict(web.routes)
    for path in moved:
        web.redirect(path, other.url(path), 301)
    assert web.crawl().notes == []
    assert web.find("about") == ([other.url(path) for path in ALL] if moved == ALL else ["/"])


def test_large_folder_that_is_only_unlinked_goes(web):
    inner, outer = [f"/old/{n}" for n in range(22)], [f"/news/{n}" for n in range(30)]
    web.star(*inner, *outer)
    web.crawl()
    web.article("/", *outer)
    assert web.crawl().notes == []
    assert web.indexed == sorted(["/", *outer])
