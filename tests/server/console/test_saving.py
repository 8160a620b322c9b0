"""Does the console keep all that it calls saved, whatever else is going on, and does it tell the truth about it?"""

import re
import threading
from contextlib import contextmanager
from datetime import datetime, time, timedelta

import pytest
from playwright.sync_api import expect
from support.browser import serious_findings
from support.disks import small_disk
from support.http import Reply, Server, links
from support.served import Served, wait_until

import scova
from scova.server.jobs.schedules import read_schedules, set_schedule
from scova.server.records.link_reports import LinkReport, read_reports, store_report
from scova.store.manifest import source_id
from scova.store.writer import exclusive


@pytest.fixture
def folders(tmp_path):
    """Makes a folder that holds one page for each word."""

    def make(name, *words):
        (tmp_path / name).mkdir()
        for word in words:
            (tmp_path / name / f"{word}.html").write_text(f"<title>{word}</title><p>All about the {word}.")
        return tmp_path / name

    return make


@pytest.fixture
def index(tmp_path):
    with scova.Index(tmp_path / "index") as opened:
        yield opened


@contextmanager
def slow_crawl(server):
    """Keeps the console's jobs waiting."""
    release = threading.Event()
    with Server() as slow:
        slow.route("/", lambda request: release.wait(60) and Reply(body="<p>tortoise"))
        server.submit("sources", location=slow.url("/"))
        wait_until(lambda: "/" in slow.paths)
        try:
            yield release
        finally:
            release.set()


def sign_in(page, server):
    page.goto(server.url + "console")
    page.get_by_label("Secret").fill(server.secret)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Sources").click()


def edit(page, server, location):
    page.goto(f"{server.url}console/source?source={source_id(str(location))}")


def save(page):
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_have_text("Saved.")


def found(server, word):
    return server.search(word, count=0)["total"]


def test_a_setting_saved_during_another_crawl_counts_at_once_and_survives_the_next_save(index, folders, page):
    zoo = folders("zoo", "zebra", "okapi")
    index.crawl(zoo)
    with Served(index.folder) as server:
        sign_in(page, server)
        with slow_crawl(server):
            edit(page, server, zoo)
            page.get_by_label("Not these URLs").fill("*okapi*")
            save(page)
            assert (found(server, "zebra"), found(server, "okapi")) == (1, 0)
            edit(page, server, zoo)
            expect(page.get_by_label("Not these URLs")).to_have_value("*okapi*")
            page.get_by_text("Content and ranking").click()
            page.get_by_label("Never content").fill(".advert")
            save(page)
        server.wait_for_jobs()
        assert (found(server, "zebra"), found(server, "okapi")) == (1, 0)


def test_a_form_that_was_open_meanwhile_undoes_no_other_save(index, folders, page):
    zoo = folders("zoo", "zebra")
    index.crawl(zoo)
    with Served(index.folder) as server:
        sign_in(page, server)
        edit(page, server, zoo)
        server.submit(f"source?source={source_id(str(zoo))}", private="on", every_hours=6, name="Zoo")
        page.get_by_text("Content and ranking").click()
        page.get_by_label("Never content").fill(".advert")
        save(page)
        server.wait_for_jobs()
    assert index.status().sources[0].settings == {"private": True, "name": "Zoo", "drop": [".advert"]}
    assert read_schedules(index.folder)[str(zoo)].every_hours == 6


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_changes_and_waiting_crawls_survive_a_restart(index, folders, ending):
    edited, removed, added = folders("edited", "zebra", "okapi"), folders("removed", "dodo"), folders("added", "quokka")
    index.crawl(edited, removed)
    with Served(index.folder) as server, slow_crawl(server) as release:
        server.submit("sources", location=added, every_hours=24)
        server.submit(f"source?source={source_id(str(edited))}", exclude="*okapi*")
        server.submit("remove", source=source_id(str(removed)))
        getattr(server.process, ending)()
        server.process.wait()
        release.set()
        with Served(index.folder) as restarted:
            restarted.wait_for_jobs()
            words = ("zebra", "okapi", "dodo", "quokka", "tortoise")
            assert [word for word in words if found(restarted, word)] == ["zebra", "quokka", "tortoise"]
    assert list(read_schedules(index.folder)) == [str(added)]
    with Served(index.folder) as server:
        assert "scova_jobs_active 0" in server.get("/metrics", server.bearer).text


def test_changes_count_while_another_program_writes_and_their_crawls_wait_for_it(index, folders):
    hidden, removed, added = folders("hidden", "zebra"), folders("removed", "dodo"), folders("added", "quokka")
    index.crawl(hidden, removed)
    set_schedule(index.folder, str(removed), 24, time(3), datetime.now())
    store_report(index.folder, str(removed), LinkReport(datetime.now(), [], []))
    with Served(index.folder) as server:
        with exclusive(index.folder, "crawl"):
            assert server.submit(f"source?source={source_id(str(hidden))}", private="on").status == 303
            assert server.submit("remove", source=source_id(str(removed))).status == 303
            assert server.submit("sources", location=added).status == 303
            assert (found(server, "zebra"), found(server, "dodo")) == (0, 0)
            wait_until(lambda: "Waiting for another program" in server.console("sources").text)
            for screen in ("", "log", "links", f"source?source={source_id(str(added))}"):
                assert server.console(screen).status == 200
        server.wait_for_jobs()
        assert (found(server, "zebra"), found(server, "dodo"), found(server, "quokka")) == (0, 0, 1)
    assert not read_schedules(index.folder) and not read_reports(index.folder)


def test_a_source_removed_from_the_command_line_is_not_brought_back_by_its_waiting_crawl(index, folders):
    hidden = folders("hidden", "zebra")
    index.crawl(hidden, private=True)
    with Served(index.folder) as server:
        with slow_crawl(server):
            server.submit("refresh", source=source_id(str(hidden)))
            index.remove(hidden)
        server.wait_for_jobs()
        assert not server.search("zebra", server.bearer)["total"]


def test_a_refused_form_keeps_the_login_that_was_typed_and_never_shows_a_stored_one(index, page):
    with Server() as site, Served(index.folder) as server:
        site.page("/", "<title>Staff</title><p>walrus")
        sign_in(page, server)
        page.get_by_label("Address or path").fill(site.url("/"))
        for section in ("Limits", "Logins and groups"):
            page.get_by_text(section, exact=True).click()
        page.get_by_label("Login", exact=True).fill("staff:hunter2")
        page.get_by_label("Requests a second").fill("fast")
        page.get_by_role("button", name="Add and crawl").click()
        expect(page.get_by_role("alert")).to_contain_text("“Requests a second” must be")
        page.get_by_label("Requests a second").fill("50")
        page.get_by_role("button", name="Add and crawl").click()
        expect(page.get_by_role("row").last).to_contain_text("Private")
        server.wait_for_jobs()
        assert site.requests[-1].headers["Authorization"] and not found(server, "walrus")

        refused = server.submit(f"source?source={source_id(site.url('/'))}", rate="fast", forget_login="on")
        assert refused.status == 400 and "hunter2" not in refused.text and '"forget_login" checked' in refused.text


def test_a_bad_time_saves_nothing(index, folders):
    with Served(index.folder) as server:
        assert server.submit("sources", location=folders("zoo", "zebra"), every_hours=24, at="noon").status == 400
        assert "source?source=" not in server.console("sources").text


def test_list_and_form_agree_when_the_crawl_that_would_make_a_source_public_is_stopped(index):
    with Server() as site:
        site.page("/", "<p>narwhal")
        index.crawl(site.url("/"), private=True)
        form = f"source?source={source_id(site.url('/'))}"
        with Served(index.folder) as server:
            site.route("/", site.hang)
            site.forget_requests()
            server.submit(form)
            wait_until(lambda: "/" in site.paths)
            server.submit("stop")
            server.wait_for_jobs()
            listed, edited = server.console("sources").text, server.console(form).text
            assert "Public after its next crawl" in listed and '"badge">Private' not in listed
            assert "Public after its next crawl" in edited and '"private" checked' not in edited
            assert not found(server, "narwhal")

            site.page("/", "<p>narwhal")
            server.submit("refresh")
            server.wait_for_jobs()
            assert found(server, "narwhal") and "Public after" not in server.console("sources").text


@pytest.mark.parametrize("way_in", ["link", "sitemap"])
def test_a_link_check_that_was_cut_short_is_not_green(index, way_in):
    with Server() as site:
        site.page("/", "<p>home " + links("a") * (way_in == "link"))
        site.page("/a", "<p>inner")
        sitemap = f"<urlset><url><loc>{site.url('/a')}</loc></url></urlset>"
        site.route("/sitemap.xml", lambda _: Reply(body=sitemap) if way_in == "sitemap" else Reply(404))
        index.crawl(site.url("/"), max_pages=1)
        chosen = source_id(site.url("/"))
        with Served(index.folder) as server:

            def checked():
                server.submit("links", source=chosen)
                server.wait_for_jobs()
                return server.console("links").text

            report = checked()
            assert "good-text" not in report and "Unchecked links: 1" in report and "past the limit" in report
            assert re.search(r"/a,past the limit.*,unchecked", server.console("links.csv", source=chosen).text)
            server.submit(f"source?source={chosen}", max_pages="")
            assert 'good-text">Broken links: 0' in checked()


def test_a_change_that_was_held_back_is_failing_until_it_is_accepted(index, page):
    def is_failing():
        return re.search(r"^scova_source_failing{.*} 1$", server.get("/metrics", server.bearer).text, re.M)

    with Server() as site:
        paths = [f"/{number}" for number in range(25)]
        site.page("/", "<p>home " + links(*paths))
        for number, path in enumerate(paths):
            site.page(path, f"<title>Item {number}</title><p>kettle of model m{number}")
        index.crawl(site.url("/"))
        for path in paths[:20]:
            site.route(path, lambda _: Reply(404))
        with Served(index.folder) as server:
            server.submit("refresh")
            server.wait_for_jobs()
            assert is_failing() and found(server, "kettle") == 25 and "Failing" in server.console("").text
            sign_in(page, server)
            expect(page.get_by_role("row").last).to_contain_text("Failing")
            assert serious_findings(page) == []
            with page.expect_navigation():
                page.get_by_role("button", name="Accept the change").click()
            server.wait_for_jobs()
            assert not is_failing() and found(server, "kettle") == 5
            assert "Accept the change" not in server.console("sources").text


def test_a_schedule_comes_back_after_the_clock_was_far_ahead(index, folders):
    zoo, now = folders("zoo", "zebra"), datetime.now()
    index.crawl(zoo)
    set_schedule(index.folder, str(zoo), 168, time(3), now + timedelta(days=400))
    wrong = read_schedules(index.folder)[str(zoo)].next_at
    with Served(index.folder):
        wait_until(lambda: read_schedules(index.folder)[str(zoo)].next_at != wrong)
    right = read_schedules(index.folder)[str(zoo)].next_at
    assert now < right < now + timedelta(days=8) and (right.weekday(), right.time()) == (wrong.weekday(), time(3))


def test_on_a_full_disk_the_console_saves_nothing_but_says_so_and_frees_space(tmp_path, folders):
    kept, removed = folders("kept", "zebra"), folders("removed", "dodo")
    with small_disk(tmp_path / "disk") as disk:
        folder = disk.path / "index"
        with scova.Index(folder) as index:
            index.crawl(kept, removed)
        set_schedule(folder, str(kept), 24, time(3), datetime.now() - timedelta(days=5))
        (folder / "console-secret").write_text("a secret for this test")
        disk.fill()
        with Served(folder) as server:
            wait_until(lambda: "scova_jobs_total{" in server.get("/metrics", server.bearer).text)
            assert server.search("zebra")["total"] == 1
            for screen in ("", "sources", f"source?source={source_id(str(removed))}", "log", "links", "queries"):
                assert server.console(screen).status == 200, screen
            refused = server.submit(f"source?source={source_id(str(kept))}", exclude="*.pdf")
            assert refused.status == 400 and "*.pdf" in refused.text
            assert server.submit("remove", source=source_id(str(removed))).status == 303
            assert not found(server, "dodo")
            disk.free()
            assert "zebra,1,1" in server.console("queries.csv").text
