"""Does a refresh or a rebuild carry along all that depends on what changed, and keep what is hidden hidden?"""

import shutil

import pytest
from support.http import Reply, Server
from support.site import BASE_URL, paths

import scova
from scova.index import snapshot
from scova.store.catalogs.catalog import Catalog
from scova.store.privacy.pending import read_current

MOTTO = "Our family has imported marvellous leaves from the hills since long before the railway came to this town."


def article(number):
    text = f"Lot {number} is picked in spring, dried slowly in the shade, and packed by hand. " * 4
    return f"<title>Lot {number}</title><div><p>{MOTTO}</p></div><div><h1>Lot {number}</h1><p>{text}</p></div>"


def plain_pages(site, count):
    for number in range(count):
        site.page(f"/{number}", f"<p>green tea of lot {number}")


def catalog_of(index):
    return Catalog(index.snapshot().sources[0].folder)


def test_a_template_learned_later_is_applied_to_the_pages_indexed_before(site):
    for number in range(60):
        site.page(f"/notes/{number}", f"<main><article><p>{f'Note {number} on the weather. ' * 9}</article></main>")
    for number in range(2):
        site.page(f"/{number}", article(number))
    assert site.crawl().search("marvellous").total == 2
    for number in range(2, 6):
        site.page(f"/{number}", article(number))
    index = site.crawl()
    assert (len(index.snapshot().segments), index.search("marvellous").total) == (2, 0)


def test_a_template_comes_from_the_same_pages_in_whatever_order_they_came(site, tmp_path):
    def sample(index):
        with catalog_of(index) as catalog:
            chosen = "SELECT url FROM pages WHERE id IN (SELECT value FROM templates, json_each(sample))"
            return sorted(catalog.db.execute(chosen))

    for numbers in (range(50, 90), range(50)):
        for number in numbers:
            site.page(f"/{number}", article(number))
        site.crawl()
    clean = scova.Index(tmp_path / "clean")
    clean.crawl(site.root, base_url=BASE_URL)
    assert 0 < len(sample(clean)) < 90
    assert sample(site.index) == sample(clean)


def test_reindex_learns_the_templates_afresh(site):
    for number in range(6):
        site.page(f"/{number}", article(number))
    with catalog_of(site.crawl()) as catalog:  # As another version's parser might have left it.
        catalog.db.executescript("UPDATE pages SET family = id; UPDATE templates SET template = NULL")
    site.index.reindex()
    assert (site.index.search("marvellous").total, site.index.search("spring").total) == (0, 6)


def test_links_on_new_pages_raise_an_old_page(site):
    plain_pages(site, 20)
    last = paths(site.crawl().search("green", limit=20))[-1]
    for number in range(3):
        site.page(f"/new{number}", f"<main><article><p>Try {number} <a href={last}>green</a> cups.</article></main>")
    index = site.crawl()
    assert (len(index.snapshot().segments), paths(index.search("green lot"))[0]) == (2, last)


def test_deleted_pages_give_their_place_back(site):
    plain_pages(site, 20)
    site.crawl()
    for number in range(8):
        (site.root / f"{number}.html").unlink()
    assert site.crawl().snapshot().page_count == 12


def test_a_reader_that_is_overtaken_by_a_commit_opens_the_new_snapshot(site, monkeypatch):
    site.page("/tea", "<p>green tea")
    stale = [read_current(site.crawl().folder)]
    site.page("/tea", "<p>black tea")
    site.crawl()
    monkeypatch.setattr(snapshot, "read_current", lambda folder: stale.pop() if stale else read_current(folder))
    assert (site.index.search("black").total, stale) == (1, [])


def test_a_source_is_private_from_the_start_of_the_crawl_that_makes_it_so(site):
    with Server() as server:
        server.page("/", "<p>tea")
        site.index.crawl(server.url())
        stop = server.hang_at("/")
        site.index.crawl(server.url(), private=True, stop=stop)
    assert site.index.status().sources[0].private


def test_a_source_stays_private_through_a_lost_manifest_and_a_failed_crawl(site):
    site.page("/tea", "<p>tea")
    (site.crawl(private=True).folder / "manifest.json").unlink()
    site.index.reindex()
    assert site.index.status().sources[0].private
    shutil.rmtree(site.root)
    with pytest.raises(scova.CrawlError):
        site.crawl(private=False)
    assert site.index.status().sources[0].private


def test_a_header_that_forbids_snippets_still_holds_after_reindex(site):
    with Server() as server:
        server.route("/", lambda request: Reply(body="<p>secret tea", headers={"X-Robots-Tag": "nosnippet"}))
        site.index.crawl(server.url())
    site.index.reindex()
    assert [hit.snippet for hit in site.index.search("tea").hits] == [""]


def test_a_meta_tag_hides_a_page_or_its_snippet_however_it_is_written(site):
    for number, content in enumerate(["index, MAX-SNIPPET: 0", "noindex;nofollow", "NONE", "max-image-preview: none"]):
        site.page(f"/{number}", f'<meta name=robots content="{content}"><p>tea {number}')
    assert {hit.url[-6]: hit.snippet for hit in site.crawl().search("tea").hits} == {"0": "", "3": "tea 3"}
