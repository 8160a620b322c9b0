"""Do sign-in and the console work for a person: at a real provider, and over HTTPS behind a real nginx?"""

import os
import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from support.browser import serious_findings
from support.ftp_servers import free_port
from support.http import Server
from support.manual import DOCS
from support.nginx import nginx
from support.providers import CLIENT_ID, CLIENT_SECRET, real_provider
from support.served import Served

PEOPLE = {"grace": ["hr"], "edna": ["staff", "web"], "ivan": ["it"]}


def nginx_block(guide):
    return re.search(r"```nginx\n(.*?)```", (DOCS / guide).read_text("utf-8"), re.S)[1]


@pytest.fixture(scope="module")
def site(intranet, tmp_path_factory):
    """The guides' settings, under a sub-path."""
    folder, port = tmp_path_factory.mktemp("https"), free_port()
    url, environment = f"https://127.0.0.1:{port}/search/", os.environ | {"SCOVA_OIDC_SECRET": CLIENT_SECRET}
    with real_provider(PEOPLE, [f"{url}signed-in"]) as issuer:
        settings = ("--public-url", url, "--oidc-issuer", issuer, "--oidc-client-id", CLIENT_ID, *intranet.roles)
        with (
            Served(intranet.index.folder, *settings, "--allow-origin", "*", env=environment) as server,
            nginx(folder, port, nginx_block("serving.md").replace("8000", str(server.port)), https=True),
        ):
            yield SimpleNamespace(url=url, server=server)


@pytest.fixture
def tab(browser):
    problems = []
    with browser.new_context(
        locale="en-GB", ignore_https_errors=True, viewport={"width": 390, "height": 800}
    ) as context:
        context.set_default_timeout(15_000)
        context.on("weberror", lambda error: problems.append(error.error))
        context.on("dialog", lambda dialog: dialog.accept())
        context.on(
            "console", lambda message: "Content Security Policy" in message.text and problems.append(message.text)
        )
        yield context.new_page()
    assert not problems


def answer_provider(tab, account):
    tab.get_by_label("Account").fill(account)
    tab.keyboard.press("Enter")
    tab.get_by_role("button", name="Sign out").wait_for()


def check_looks(tab):
    assert serious_findings(tab) == []
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_person_signs_in_finds_more_and_signs_out(site, tab, intranet):
    tab.goto(site.url)
    tab.keyboard.type("holiday")
    tab.keyboard.press("Enter")
    tab.get_by_role("link", name="Welcome").wait_for()
    assert tab.context.cookies() == [] and "Canteen" not in tab.content()
    check_looks(tab)
    tab.get_by_role("link", name="Sign in").press("Enter")
    answer_provider(tab, "grace")
    expect(tab.get_by_role("searchbox").or_(tab.get_by_role("combobox")).first).to_have_value("holiday")
    expect(tab.get_by_role("link", name="Zebra plans")).to_be_visible()
    check_looks(tab)
    own = tab.context.cookies(site.url)
    assert {(it["path"], it["secure"], it["httpOnly"]) for it in own} == {("/search/", True, True)}
    tab.get_by_role("link", name="Canteen").click()
    tab.get_by_text("walrus pie").wait_for()
    tab.go_back()
    tab.get_by_role("button", name="Sign out").press("Enter")
    tab.get_by_role("link", name="Sign in").wait_for()
    tab.go_back()
    tab.get_by_role("link", name="Welcome").wait_for()
    assert "Zebra" not in tab.content()
    # The provider still has its own session, but the next person at this browser is asked who they are.
    tab.get_by_role("link", name="Sign in").click()
    tab.get_by_role("button", name="Cancel").click()
    tab.get_by_text("signing in failed").wait_for()
    assert "access_denied" in site.server.stderr


def test_another_origins_page_cannot_read_a_persons_hits(site, tab):
    tab.goto(site.url + "sign-in")
    answer_provider(tab, "grace")
    read = """([url, credentials]) => fetch(`${url}api/search?q=holiday`, {credentials})
        .then((reply) => reply.json()).then((answer) => answer.total, () => "unreadable")"""
    assert tab.evaluate(read, [site.url, "include"]) == 3
    with Server() as neighbour:
        neighbour.page("/", "<title>Neighbour</title>")
        tab.goto(neighbour.url())
        assert [tab.evaluate(read, [site.url, it]) for it in ("omit", "include")] == [1, "unreadable"]


def test_an_editor_comes_back_to_the_page_and_the_admin_sees_the_change(site, tab):
    tab.goto(site.url + "console/synonyms?find=cab")
    check_looks(tab)
    tab.get_by_role("link", name="Sign in with your account").click()
    answer_provider(tab, "edna")
    assert tab.url == site.url + "console/synonyms?find=cab"
    expect(tab.get_by_role("link", name="Sources")).to_have_count(0)
    tab.get_by_label("One group a line").fill("cab, taxi")
    tab.get_by_role("button", name="Add").click()
    tab.get_by_text("Saved.").wait_for()
    assert tab.goto(site.url + "console/keys").status == 403
    tab.goto(site.url + "console/")
    tab.get_by_role("button", name="Sign out").click()
    tab.get_by_role("link", name="Sign in with your account").click()
    answer_provider(tab, "ivan")
    tab.get_by_role("link", name="Access").click()
    tab.get_by_role("link", name="Changes").click()
    expect(tab.get_by_role("row").filter(has_text="cab, taxi")).to_contain_text("edna")
    check_looks(tab)


def test_one_with_no_role_is_told_so_and_the_secret_still_works(site, tab):
    tab.goto(site.url + "console/keys")
    tab.get_by_role("link", name="Sign in with your account").click()
    answer_provider(tab, "grace")
    expect(tab.get_by_role("alert")).to_contain_text("grace may search, but has no role")
    tab.get_by_label("Secret").fill(site.server.secret)
    tab.keyboard.press("Enter")
    tab.get_by_label("Name").fill("kiosk")
    tab.get_by_label("Groups").fill("staff")
    tab.get_by_role("button", name="Add").press("Enter")
    key = tab.get_by_label("The new key").input_value()
    check_looks(tab)
    bearer = {"Authorization": f"Bearer {key}"}
    assert site.server.search("walrus", bearer)["total"] == 1
    assert all(it["secure"] for it in tab.context.cookies(site.url + "console/"))
    tab.get_by_role("button", name="Remove kiosk").click()
    tab.get_by_text("Removed.").wait_for()
    assert site.server.get("/api/search", bearer, q="walrus").status == 401
    assert key not in site.server.console("changes").text


def test_signing_in_in_two_tabs_and_out_in_the_first(site, tab):
    tabs = [tab, tab.context.new_page()]
    for each in tabs:
        each.goto(site.url + "console/synonyms")
    for each in tabs:
        each.get_by_label("Secret").fill(site.server.secret)
        each.keyboard.press("Enter")
        each.wait_for_url("**/console/synonyms")
    tab.get_by_label("One group a line").fill("first, tab")
    tab.get_by_role("button", name="Add").click()
    tab.get_by_text("Saved.").wait_for()
    tab.get_by_role("button", name="Sign out").click()
    tab.get_by_label("Secret").wait_for()
    tabs[1].get_by_label("One group a line").fill("second, tab")
    tabs[1].get_by_role("button", name="Add").click()
    tabs[1].wait_for_url("**/console/login?next=synonyms")


def test_the_guides_nginx_signs_people_in_and_lets_no_forged_header_through(proxied, browser, tmp_path):
    port, passwords = free_port(), tmp_path / "passwords"
    passwords.write_text("grace:{PLAIN}tea\n")
    block = (
        nginx_block("access.md")
        .replace("8000", str(proxied.port))
        .replace("/etc/nginx/scova.passwords", str(passwords))
    )
    grace = {"username": "grace", "password": "tea"}
    forged = {"Remote-User": "ivan", "Remote-Groups": "it, hr"}
    with (
        nginx(tmp_path, port, block.replace('"staff"', '"staff, analysts"'), https=True),
        browser.new_context(ignore_https_errors=True, http_credentials=grace, extra_http_headers=forged) as context,
    ):
        tab = context.new_page()
        tab.goto(f"https://127.0.0.1:{port}/?q=holiday")
        expect(tab.get_by_role("link", name="Canteen")).to_be_visible()
        assert "Zebra" not in tab.content() and "ivan" not in tab.content()
        tab.get_by_role("link", name="Console").click()
        tab.get_by_text("grace · viewer").wait_for()
