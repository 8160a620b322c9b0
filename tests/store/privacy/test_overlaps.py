"""One URL is one hit, and where sources overlap, private wins."""

import pytest
from support.ftp_servers import ftp_server, public_folder
from support.http import Reply, Server, links
from support.served import Served
from support.visitor import names, urls, visitors_view, write_files, write_listing

import scova
from scova.search.engine import search
from scova.search.retrievers.names import browse
from scova.store.lists.pins import add_pin

FILES = {
    "menu.html": "<title>Menu</title><p>tea for all",
    "hr/pay.html": "<title>Pay</title><p>tea xylophonist",
    "hr/tea-bonuses.zip": "PK",
    "hr/open/jobs.html": "<title>Jobs</title><p>tea vacancies",
}


@pytest.fixture
def index(tmp_path):
    return scova.Index(tmp_path / "index")


@pytest.fixture
def share(tmp_path):
    return write_files(tmp_path / "share", FILES)


@pytest.fixture
def web():
    with Server() as server:
        server.page("/", "<p>home " + links("/menu.html", "/hr/"))
        server.page("/hr/", "<p>staff " + links("/hr/pay.html", "/hr/open/jobs.html"))
        for path, text in FILES.items():
            server.page("/" + path, text)
        yield server


def test_a_private_subfolder_is_closed_in_every_answer(index, share):
    outer = index.crawl(share).sources[0].id
    add_pin(index.folder, "tea", (share / "hr/pay.html").as_uri())
    with Served(index.folder) as server:
        assert server.get(f"/open/{outer}/hr/pay.html").status == 200
        index.crawl(share / "hr", private=True)
        assert [hit["title"] for hit in server.search("tea")["hits"]] == ["Menu"]
        assert server.search("xylophonisk")["suggestion"] is None
        assert "xylophonist" not in server.get("/api/complete", q="xylo").text
        assert server.get(f"/open/{outer}/hr/pay.html").status == 404
        assert server.get(f"/open/{outer}/menu.html").status == 200
        assert server.search("tea", server.bearer)["total"] == 4
    assert index.search("tea", sources=[outer]).total == 4


@pytest.mark.parametrize("private_first", [False, True])
@pytest.mark.parametrize("closing", [{"private": True}, {"login": "anna:pw"}])
def test_a_private_part_of_a_site(index, web, private_first, closing):
    for path, settings in [("/", {}), ("/hr/", closing)][:: -1 if private_first else 1]:
        index.crawl(web.url(path), **settings)
    assert names(visitors_view(index), "tea") == ["menu.html"]
    assert names(index.snapshot(), "tea") == ["jobs.html", "menu.html", "pay.html"]


def test_a_private_source_closes_its_place_though_its_crawl_fails(index, web):
    web.script("/hr", Reply(404))
    with pytest.raises(scova.CrawlError):
        index.crawl(web.url("/hr"), private=True)
    index.crawl(web.url("/"))
    assert names(visitors_view(index), "tea") == ["menu.html"]


def test_a_crawl_with_a_login_leaves_the_public_crawl_of_its_site_open(index, web):
    index.crawl(web.url("/"))
    web.page("/menu.html", "<p>tea with the staff discount")
    index.crawl(web.url("/?staff"), cookie="session=1")
    assert (
        names(visitors_view(index), "tea") == names(index.snapshot(), "tea") == ["jobs.html", "menu.html", "pay.html"]
    )
    assert (names(visitors_view(index), "discount"), names(index.snapshot(), "discount")) == ([], ["menu.html"])
    assert b"discount" in index.page(web.url("/menu.html")).body


def test_a_public_folder_in_a_private_one_opens_once_that_excludes_it(index, share):
    index.save(share / "hr", private=True)
    index.save(share / "hr/open")
    assert "inside a private source" in index.crawl().sources[1].notes[0]
    assert names(visitors_view(index), "tea") == []
    index.save(share / "hr", exclude="/open/")
    assert names(visitors_view(index), "tea") == ["jobs.html"]
    assert not index.status().sources[1].notes


def test_what_a_private_source_excludes_stays_closed_in_a_wider_one(index, share):
    index.crawl(share)
    index.save(share / "hr", private=True, exclude="pay")
    assert names(visitors_view(index), "tea") == ["menu.html"]


def test_a_site_and_the_folder_that_it_publishes(index, web, share):
    index.crawl(web.url("/"))
    index.crawl(share, base_url=web.url("/").replace("http:", "https:"))
    assert names(index.snapshot(), "tea") == ["jobs.html", "menu.html", "pay.html", "tea-bonuses.zip"]
    assert names(index.snapshot(), "pay.html") == ["pay.html"]
    index.save(share / "hr", private=True)
    assert names(visitors_view(index), "tea") == ["menu.html"]
    index.remove(share / "hr")
    index.save(web.url("/hr/"), private=True)
    assert names(visitors_view(index), "tea") == ["menu.html"]


def test_a_listed_name_and_the_page_at_its_url_are_one_hit(index, share, tmp_path):
    index.crawl(share, base_url="https://site.test/")
    index.crawl(write_listing(tmp_path / "list.txt", FILES), base_url="http://site.test/")
    assert names(index.snapshot(), "pay") == ["pay.html"]


def test_a_private_ftp_source_closes_a_listing_in_another_encoding(index, tmp_path):
    listing = write_listing(tmp_path / "list.txt", ["人事/tea-pay.zip", "人事部/tea-menu.zip"])
    listing.write_bytes(listing.read_text("utf-8").encode("gbk"))
    index.crawl(listing, base_url="ftp://files.test/", encoding="gbk")
    index.save("ftps://files.test/人事/", private=True)
    assert names(visitors_view(index), "tea") == ["tea-menu.zip"]
    assert search(visitors_view(index), "kind:folder").total == 1


def test_a_private_place_is_closed_with_and_without_www(index, share):
    index.crawl(share, base_url="https://www.site.test/")
    index.save("http://site.test/hr/", private=True)
    assert urls(visitors_view(index), "tea") == ["https://www.site.test/menu.html"]


def test_sources_that_do_not_overlap_need_no_mask(index, share, tmp_path):
    index.save(share / "hr", private=True)
    index.save(write_files(tmp_path / "other", FILES), exclude="/hr/")
    index.crawl()
    assert names(visitors_view(index), "tea") == ["menu.html"]
    assert index.snapshot().visibility.published.masks == {}


@pytest.mark.parametrize("private_first", [False, True])
def test_a_private_folder_of_an_ftp_server(index, private_first):
    with public_folder() as root, ftp_server("pyftpdlib", write_files(root, FILES)) as server:
        for path, private in [("", False), ("hr/", True)][:: -1 if private_first else 1]:
            index.crawl(server.source + path, private=private)
    assert names(visitors_view(index), "*.*") == ["menu.html"]
    assert names(index.snapshot(), "*.*") == ["jobs.html", "menu.html", "pay.html", "tea-bonuses.zip"]
    assert [hit.title for hit in browse(visitors_view(index), server.url).entries] == ["menu.html"]
