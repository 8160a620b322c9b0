"""One server for the tests that change nothing, over a web site, a folder, a private folder and an FTP listing."""

from types import SimpleNamespace

import pytest
from support.documents import pdf
from support.http import Server, links
from support.served import EXAMPLE_SITE, Served

import scova

HOSTILE = "<img src=x onerror=alert(1)>"
LISTING = """\
.:
drwxr-xr-x 2 ftp ftp     4096 2024-03-02 15:13 软件
-rw-r--r-- 1 ftp ftp 29420592 2023-10-17 18:56 kettle manual.iso
-rw-r--r-- 1 ftp ftp       12 2023-10-17 18:56 "><img src=x onerror=alert(1)>.txt

./软件:
-rw-r--r-- 1 ftp ftp      975 2022-11-12 00:00 使用必读.txt
"""


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    root = tmp_path_factory.mktemp("world")
    private, local = root / "private", root / "hush-hush"
    for folder in (private, local):
        folder.mkdir()
    (private / "pay.html").write_text("<html lang=de><title>Salaries</title><p>kettle xylophonist bonus")
    (local / "città #1.html").write_bytes(
        "<meta charset=latin1><title>Città</title><p>samovar perché<script>document.title='ran'</script>".encode(
            "latin1"
        )
    )
    (local / "untitled.html").write_text("<p>samovar without a title")
    (local / "care.pdf").write_bytes(pdf([["urn cleaning"]]))
    (local / "samovar.zip").write_bytes(b"PK")
    (local / "draft.html").write_text("<meta name=robots content=noindex><p>samovar draft")
    (root / "listing.txt").write_text(LISTING, encoding="utf-8")
    with Server() as shop:
        items = [f"/item{number}" for number in range(25)]
        shop.page("/", "<html lang=en><title>Shop</title><p>Welcome " + links(*items, "/hostile", "/gone"))
        for number, path in enumerate(items):
            text = f"A copper kettle, model m{number}." + " A kettle for myself." * (number == 3)
            shop.page(path, f"<html lang=en><title>Kettle {number}</title><p>{text}")
        escaped = HOSTILE.replace("<", "&lt;")
        shop.page("/hostile", f"<title>{escaped}</title><h2 id='\"><b>'>{escaped}</h2><p>😀😀 trickster {escaped}")
        index = scova.Index(root / "index")
        index.crawl(shop.url("/"), EXAMPLE_SITE, local)
        index.crawl(private, base_url="https://intranet.test/", private=True)
        index.crawl(root / "listing.txt", base_url="ftp://files.test/pub/")
        ids = {source.location: source.id for source in index.status().sources}
        yield SimpleNamespace(
            root=root, index=index, shop=shop, hostile=HOSTILE, local_id=ids[str(local)], private_id=ids[str(private)]
        )


@pytest.fixture(scope="session")
def server(world):
    with Served(world.index.folder, "--allow-origin", "https://friend.test", "--rate-limit", 1) as served:
        yield served


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while it lives, no other event loop can run in this thread."""
    from support.browser import chromium

    with chromium() as opened:
        yield opened


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, an alert opens or the Content-Security-Policy is broken."""
    problems = []
    with browser.new_context(locale="en-GB", permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else problems.append(dialog))
        page.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
        yield page
    assert not problems


@pytest.fixture
def host(server, world, page):
    """Opens a page of another site, with these tags of the widget."""

    def open_page(tags, site=world.shop, head="", lang="en", headers=()):
        tags = tags.replace("https://search.example.org/", server.url)
        site.page("/host", f"<!doctype html><html lang={lang}><title>Host</title>{head}<main>{tags}</main>", headers)
        page.goto(site.url("/host"))

    return open_page
