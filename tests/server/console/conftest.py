"""An admin on a phone-sized screen, and one server for this folder's tests. It starts with a shop and some notes."""

from types import SimpleNamespace
from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from support.http import Server, links
from support.served import Served

import scova
from scova.store.manifest import source_id


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    root = tmp_path_factory.mktemp("console")
    notes = root / "notes"
    (notes / "tea").mkdir(parents=True)
    (notes / "tea" / "città #1.html").write_text("<title>Samovar</title><p>samovar", encoding="utf-8")
    (notes / "tea" / "urn.iso").write_bytes(b"\0")
    with Server() as site:
        pens = [f"/pen{number}" for number in range(6)]
        lost = ["/gone", "/old", "/staff/gone", quote("/课程")]
        site.page("/", "<title>Shop</title><p>Welcome " + links(*pens, "/parking", *lost))
        for number, path in enumerate(pens):
            site.page(path, f"<title>Model {number}</title><p>{'pen ' * (6 - number)} item{number} {links('/gone')}")
        site.page("/parking", "<title>Rules</title><p>The policy for cars. See pen1, pen1 and pen1.")
        site.page("/staff/", "<title>Pay</title><p>salaries")
        site.redirect("/old", "/parking")
        index = scova.Index(root / "index")
        index.crawl(site.url("/"))
        index.crawl(notes, name="Notes")
        index.crawl(site.url("/staff/"), groups="staff")
        with Served(index.folder) as server:
            yield SimpleNamespace(site=site, notes=notes, index=index, server=server)


@pytest.fixture(scope="session")
def checked(shop):
    shop.server.submit("links", source=source_id(shop.site.url("/")))
    shop.server.wait_for_jobs()


@pytest.fixture
def sign_in(page):
    def signed_in(server, screen="", secret=None):
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(server.url + "console/login")
        page.get_by_label("Secret").fill(secret or server.secret)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", level=1)).to_have_text("Overview")
        if screen:
            page.goto(f"{server.url}console/{screen}")
        return page

    return signed_in
