"""Do pins to files and outside URLs count as hits do, and show nothing that is kept back?"""

import pytest
from support.http import Server, links
from support.served import Served
from support.site import run_scova
from support.visitor import visitors_view, write_files, write_listing

import scova
from scova.search.engine import search
from scova.store.lists.pins import add_pin, list_pins

FTP, MAIL = "ftp://files.test/", "https://mail.example.test/#inbox"


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    top = tmp_path_factory.mktemp("pins")
    with Server() as web:
        web.page("/", links("a", "b", "locked", "quiet", "drafts/x", "hr/"))
        for path in ("/a", "/b", "/drafts/x", "/hr/"):
            web.page(path, f"<title>Page {path}</title><p>green tea number {path}")
        web.page("/quiet", '<meta name="robots" content="noindex"><p>hush')
        web.fail("/locked", 403)
        index = scova.Index(top / "index")
        index.crawl(web.url("/"), exclude="/drafts/")
        index.save(web.url("/hr/"), private=True)
        index.crawl(
            write_listing(top / "list.txt", ["tea.zip", "tea-2.zip", "pub/città.iso", "hr/pay.zip"]), base_url=FTP
        )
        index.save(FTP + "hr/", private=True)
        index.crawl(write_files(top / "share", {"kit.zip": "PK"}))
        yield index, web, top


@pytest.fixture
def index(crawled):
    (crawled[0].folder / "pins.json").unlink(missing_ok=True)
    return crawled[0]


def test_every_sort_of_pin_comes_in_the_order_added_and_counts_once(index, crawled):
    _, web, top = crawled
    pinned = [MAIL, web.url("/b"), FTP + "tea-2.zip", FTP + "pub/citt%C3%A0.iso", (top / "share/kit.zip").as_uri()]
    for url in pinned:
        add_pin(index.folder, "tea", url.replace("%C3%A0", "à"), *(["Mail", "Read it"] if url == MAIL else []))
    view = visitors_view(index)
    results = search(view, "tea", facets=True)
    assert [hit.url for hit in results.hits if hit.pinned] == [hit.url for hit in results.hits[:5]] == pinned
    assert (results.total, len({hit.url for hit in results.hits})) == (7, 7)
    assert (results.hits[0].title, results.hits[0].snippet) == ("Mail", "Read it")
    assert results.facets["type"] == {"html": 3, "zip": 3, "iso": 1}
    for order in ("", "sort:name", "sort:size", "sort:date"):
        paged = [hit.url for page in (1, 2, 3, 4) for hit in search(view, "tea", limit=2, page=page, refine=order).hits]
        assert paged == [hit.url for hit in search(view, "tea", refine=order).hits]
        assert len(set(paged)) == 7
    for value, count in results.facets["type"].items():
        assert search(view, "tea", refine=f"type:{value}").total == search(view, f"tea type:{value}").total == count
    assert [hit.url for hit in search(view, "tea site:mail.example.test").hits] == [MAIL]
    assert MAIL not in [hit.url for hit in search(view, "tea year:2024").hits]


def test_a_title_shows_nothing_that_is_kept_back(index, crawled):
    web = crawled[1]
    hidden = [
        *map(web.url, ("/hr/", "/hr", "/hr/new", "/locked", "/quiet", "/drafts/x", "/drafts/y")),
        FTP + "hr/pay.zip",
    ]
    for url in (*hidden, web.url("/apply")):
        add_pin(index.folder, "forms", url, "A title")
    assert [hit.url for hit in search(visitors_view(index), "forms").hits] == [web.url("/apply")]


def test_a_pinned_word_is_not_taken_for_a_typo(index):
    assert index.search("greeen").corrected == "green"
    add_pin(index.folder, "greeen", MAIL, "Mail")
    assert [hit.url for hit in index.search("greeen").hits][:1] == [MAIL]


def test_the_command_line(index, crawled):
    def add(*arguments):
        return run_scova("pins", "add", "mail", *arguments, "--index", index.folder)

    assert add(MAIL, "--title", "Mail", "--description", "Read it").stderr == ""
    assert "its own title" in add(crawled[1].url("/a"), "--title", "Other").stderr
    assert [(pin.title, pin.description) for pin in list_pins(index.folder)] == [("Mail", "Read it"), ("", "")]
    assert "http, https or ftp" in add("javascript:alert(1)", "--title", "x").stderr


def test_the_console_and_the_search_page(index, crawled):
    with Served(index.folder) as server:
        server.submit("pins", query="mail", text=MAIL, title="<b>Mail</b>")
        server.submit("pins", query="mail", text=FTP + "tea.zip")
        assert "Not shown to visitors" not in server.console("pins").text
        server.submit("pins", query="mail", text=FTP + "hr/pay.zip")
        assert server.console("pins").text.count("Not shown to visitors") == 1
        assert [hit["url"] for hit in server.search("mail")["hits"]] == [MAIL, FTP + "tea.zip"]
        page = server.get("/", q="mail").text
        assert f'href="{MAIL}"' in page
        assert "&lt;b&gt;Mail" in page
