"""What can the admin do in the console? The tests share one server, which starts with no index."""

import csv
import io
import re
import threading

import pytest
from playwright.sync_api import expect
from support.browser import serious_findings
from support.http import Reply, Server, links
from support.served import Served, wait_until
from support.site import run_scova

from scova.store.manifest import source_id


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("console") / "index") as served:
        assert "no index" in wait_until(lambda: served.stderr) and served.search("tea")["total"] == 0
        yield served


@pytest.fixture(scope="module")
def shop(console):
    with Server() as site:
        site.page(
            "/", "<title>Shop</title><nav><a href=/>Menu item</a></nav><main><p>notebook " + links("a", "b", "gone")
        )
        site.page("/a", "<title>Pens</title><p>fountain pen, a pen for the notebook")
        site.page("/b", "<title>Ink</title><p>ink for a pen")
        assert console.submit("sources", location=site.url("/")).status == 303
        console.wait_for_jobs()
        yield site


@pytest.fixture
def admin(console, page):
    page.goto(console.url + "console")
    page.get_by_label("Secret").fill(console.secret)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Overview")
    return page


def rows(reply):
    return list(csv.reader(io.StringIO(reply.body.decode("utf-8-sig"))))[1:]


def test_a_source_is_added_watched_edited_and_removed(console, admin):
    release = threading.Event()
    with Server() as site:
        site.page("/", "<title>Zoo</title><p>zebra " + links("slow"))
        site.route("/slow", lambda request: release.wait(60) and Reply(body="<title>Sloth</title><p>zebra sloth"))
        admin.get_by_role("link", name="Sources").click()
        admin.get_by_label("Address or path").fill(site.url("/"))
        admin.get_by_label("Refresh").select_option("Every day")
        admin.get_by_role("button", name="Add and crawl").click()
        expect(admin.locator(".job")).to_contain_text("1 done, 1 to go", timeout=60_000)
        assert serious_findings(admin) == []
        release.set()
        row = admin.get_by_role("row").filter(has_text=site.url("/"))
        expect(row.get_by_role("cell").nth(1)).to_have_text("2", timeout=60_000)
        expect(row).to_contain_text("03:00")
        assert console.search("zebra")["total"] == 2

        row.get_by_role("link", name="Edit").click()
        admin.get_by_label("Not these URLs").fill("/slow")
        assert serious_findings(admin) == []
        admin.get_by_role("button", name="Save").click()
        expect(row.get_by_role("cell").nth(1)).to_have_text("1", timeout=60_000)

    row.get_by_role("link", name="Edit").click()
    admin.get_by_role("button", name="Remove").click()
    expect(admin.get_by_role("heading", level=1)).to_have_text("Sources")
    expect(row).to_have_count(0, timeout=60_000)
    assert console.search("zebra")["total"] == 0


def test_a_mistake_keeps_the_form_and_names_the_cause(console, shop):
    for fields, cause in [
        ({"location": shop.url("/x/"), "depth": "deep"}, "“Link depth”"),
        ({"location": "/no/such/folder"}, "no folder or file"),
        ({"location": shop.url("/")}, "a source already"),
    ]:
        reply = console.submit("sources", **fields)
        assert reply.status == 400 and cause in reply.text and f'value="{fields["location"]}"' in reply.text


def test_a_login_is_kept_but_never_shown(console):
    with Server() as site:
        site.page("/", "<title>Staff</title><p>walrus")
        page = f"source?source={source_id(site.url('/'))}"
        console.submit("sources", location=site.url("/").replace("//", "//staff:hunter2@"))
        assert "hunter2" not in console.console("sources").text
        console.wait_for_jobs()
        assert "hunter2" not in console.console(page).text + console.stderr
        assert (console.search("walrus")["total"], console.search("walrus", console.bearer)["total"]) == (0, 1)
        assert "cannot be public" in console.submit(page, login="").text
        site.forget_requests()
        console.submit(page, private="on", login="", depth="3")
        console.wait_for_jobs()
        assert site.requests[-1].headers["Authorization"]


def test_making_a_source_private_does_not_wait_for_another_crawl(console, tmp_path):
    (tmp_path / "plan.html").write_text("<p>narwhal")
    console.submit("sources", location=tmp_path)
    wait_until(lambda: console.search("narwhal", count=0)["total"])
    release = threading.Event()
    with Server() as slow:
        slow.route("/", lambda request: release.wait(60) and Reply(body="<p>tortoise"))
        console.submit("sources", location=slow.url("/"))
        wait_until(lambda: "/" in slow.paths)
        console.submit(f"source?source={source_id(str(tmp_path))}", private="on")
        wait_until(lambda: not console.search("narwhal", count=0)["total"], seconds=25)
        release.set()
        console.wait_for_jobs()
    assert console.search("tortoise")["total"] == 1


def test_removing_a_source_stops_its_crawl(console):
    with Server() as site:
        site.page("/", "<p>quagga " + links("never"))
        site.route("/never", site.hang)
        console.submit("sources", location=site.url("/"), timeout_seconds=3600)
        wait_until(lambda: console.search("quagga", count=0)["total"])
        console.submit("remove", source=source_id(site.url("/")))
        wait_until(lambda: not console.search("quagga", count=0)["total"], seconds=25)


def test_a_filter_does_not_make_a_query_unanswered_and_leaving_early_still_counts(console, shop, page):
    for parameters in ({}, {"type": "pdf"}):
        console.get("/", q="ink pen", **parameters)
    assert ["ink pen", "1", "1"] in rows(console.console("queries.csv"))
    page.goto(console.url)
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)
    page.get_by_role("combobox").fill("pen ink")
    page.clock.run_for(100)
    expect(page.locator(".hits h3")).to_have_text("Ink")
    page.goto(console.url + "help")
    wait_until(lambda: ["pen ink", "1", "1"] in rows(console.console("queries.csv")), seconds=15)


def test_a_waiting_refresh_does_not_bring_a_removed_private_source_back_as_public(console, tmp_path):
    (tmp_path / "pay.html").write_text("<p>okapi")
    console.submit("sources", location=tmp_path, private="on")
    console.wait_for_jobs()
    release = threading.Event()
    with Server() as slow:
        slow.route("/", lambda request: release.wait(60) and Reply(body="<p>sloth"))
        console.submit("sources", location=slow.url("/"))
        for button in ("refresh", "remove"):
            assert console.submit(button, source=source_id(str(tmp_path))).status == 303
        release.set()
        console.wait_for_jobs()
    assert console.search("okapi", console.bearer)["total"] == 0


def test_the_skip_log_and_broken_links_are_exported(console, shop):
    chosen = source_id(shop.url("/"))
    assert rows(console.console("log.csv", source=chosen, reason="not-found"))[0][:2] == [
        shop.url("/gone"),
        "not-found",
    ]
    assert shop.url("/gone") in console.console("log").text
    assert shop.url("/gone") not in console.console("log", text="elsewhere").text
    console.submit("links", source=chosen)
    console.wait_for_jobs()
    assert [(url, referrer) for url, _, referrer, *_ in rows(console.console("links.csv", source=chosen))] == [
        (shop.url("/gone"), shop.url("/"))
    ]


def test_a_typed_query_counts_once_and_reaches_the_command_line(console, shop, page):
    page.goto(console.url)
    page.clock.install(time=0)
    page.clock.pause_at(60)  # a busy machine must not make a pause between two keys
    for letter in "fountain":
        page.keyboard.type(letter)
        page.clock.run_for(100)
    with page.expect_response(re.compile("api/search")):
        page.clock.run_for(2000)
    console.search("=Quill()")
    console.search("=quill()")
    console.search("ink", count="false")
    counted = rows(console.console("queries.csv"))
    assert ["'=quill()", "2", "0"] in counted and not [row for row in counted if row[0] == "ink"]
    assert [row for row in counted if "fountain".startswith(row[0])] == [["fountain", "1", "1"]]
    listed = run_scova("queries", "--index", console.index, "--no-hits", "--json").stdout
    assert "=quill()" in listed and "fountain" not in listed


def test_pins_synonyms_and_words_count_at_once(console, shop, admin):
    def add(tab, **fields):
        admin.get_by_role("link", name=tab).click()
        for name, value in fields.items():
            admin.locator(f"[name={name}]").fill(value)
        admin.get_by_role("button", name="Add").click()
        expect(admin.get_by_role("status")).to_have_text("Saved.")

    def remove():
        admin.get_by_role("button", name="Remove").click()
        expect(admin.get_by_role("status")).to_have_text("Removed.")

    add("Tuning", query="pen", text=shop.url("/b"))
    assert console.search("pen")["hits"][0]["title"] == "Ink"
    assert serious_findings(admin) == []
    remove()
    assert console.search("pen")["hits"][0]["title"] == "Pens"
    add("Synonyms", text="jotter, notebook")
    assert console.search("jotter")["total"] == 2
    remove()
    assert console.search("jotter")["total"] == 0
    add("Dictionary", text="龙井茶叶罐")
    assert run_scova("words", "list", "--index", console.index).stdout.split() == ["龙井茶叶罐"]
    assert "not a page of this index" in console.submit("pins", query="pen", text=shop.url("/gone")).text


def test_the_inspector_and_the_workbench(console, shop, admin):
    admin.goto(f"{console.url}console/inspector?page={shop.url('/')}")
    expect(admin.get_by_role("row").filter(has_text="Menu item")).to_contain_text("Dropped")
    expect(admin.get_by_role("row").filter(has_text="notebook")).to_contain_text("Kept")
    assert serious_findings(admin) == []
    admin.get_by_role("link", name="Workbench").click()
    admin.get_by_role("textbox").fill("nav > a")
    admin.keyboard.press("Control+Enter")
    expect(admin.locator("#answer")).to_contain_text('<a href="/"> Menu item')
    assert serious_findings(admin) == []
    admin.get_by_role("link", name="Scheme").click()
    admin.get_by_role("textbox").fill("(car 1)")
    admin.get_by_role("button", name="Run").click()
    expect(admin.get_by_role("alert")).to_contain_text("line 1")


def test_name_logo_and_a_pale_colour(console, shop, admin):
    logo = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>alert(1)</script></svg>'
    admin.get_by_role("link", name="Appearance").click()
    admin.get_by_label("Name").fill("Pens & <Ink>")
    admin.get_by_label("Colour").fill("#ffee00")
    admin.get_by_label("Logo").set_input_files({"name": "logo.svg", "mimeType": "image/svg+xml", "buffer": logo})
    admin.get_by_role("button", name="Save").click()
    expect(admin.get_by_role("status")).to_have_text("Saved.")
    served = console.get("/logo")
    assert served.body == logo and served.headers["Content-Security-Policy"].startswith("sandbox")
    admin.goto(console.url + "?q=pen")
    expect(admin.get_by_role("heading", level=1)).to_have_text("Pens & <Ink>")
    assert serious_findings(admin) == []
    assert console.submit("appearance", name="x", colour="red;}").status == 400
