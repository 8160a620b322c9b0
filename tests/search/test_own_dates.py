"""Hits carry a page's own facts, and filters and orders follow its date."""

import os
from datetime import UTC, datetime
from email.utils import formatdate

import pytest
from support.documents import docx, opendocument, paragraph, pdf, pdf_of, with_parts
from support.http import Server, links
from support.served import Served
from support.site import paths

import scova


def day_of(hit):
    return hit.modified and datetime.fromtimestamp(hit.modified, UTC).date().isoformat()


def test_a_stated_date_comes_before_the_files_time_and_survives_a_reindex(site):
    for year in (2021, 2025):
        site.page(
            f"/{year}",
            f"""<title>Tuition {year} | College</title><meta name=author content=Registry>
            <meta name=description content="Costs of {year}"><h1>Tuition {year}</h1><time>{year}-03-15</time>""",
        )
    site.page("/plain", "<title>Tuition</title><p>Ask about tuition")
    os.utime(site.root / "plain.html", (0, datetime(2023, 6, 1, tzinfo=UTC).timestamp()))
    index = site.crawl()
    for _ in range(2):
        hits = index.search("tuition sort:date").hits
        assert [(hit.title, day_of(hit), hit.dated_by) for hit in hits] == [
            ("Tuition 2025", "2025-03-15", "page"),
            ("Tuition", "2023-06-01", ""),
            ("Tuition 2021", "2021-03-15", "page"),
        ]
        assert (hits[0].author, hits[0].description) == ("Registry", "Costs of 2025")
        assert paths(index.search("tuition year:2021")) == ["/2021.html"]
        index.reindex()
    printed = site.run("search", "tuition").stdout
    assert "Tuition 2021 (2021-03-15)" in printed
    assert "2023-06-01" not in printed


@pytest.fixture(scope="module")
def web_index(tmp_path_factory):
    old = {"Last-Modified": "Tue, 01 Jan 2019 10:00:00 GMT"}
    with Server() as server:
        server.page("/", links("/listed", "/served", "/now", "/future", "/stated", "/tariff.pdf"))
        server.page("/listed", "<p>listed", old)
        server.page("/served", "<p>served", old)
        server.page("/now", "<p>now", {"Last-Modified": old["Last-Modified"], "Date": old["Last-Modified"]})
        server.page("/future", "<p>future", {"Last-Modified": formatdate(4_000_000_000, usegmt=True)})
        server.page("/stated", '<meta property="article:modified_time" content="2021-03-15"><p>stated', old)
        server.file("/tariff.pdf", pdf([["Rooms cost more in May"]], "Price list"), "application/pdf")
        lastmods = {"/listed": "2020-05-06", "/stated": "2020-05-06", "/served": "soon", "/future": "2099-01-01"}
        entries = "".join(
            f"<url><loc>{server.url(it)}</loc><lastmod>{day}</lastmod></url>" for it, day in lastmods.items()
        )
        server.file("/sitemap.xml", f"<urlset>{entries}</urlset>", "application/xml")
        index = scova.Index(tmp_path_factory.mktemp("web"))
        index.crawl(server.url())
    return index


@pytest.mark.parametrize(
    ("name", "day"),
    [("stated", "2021-03-15"), ("listed", "2020-05-06"), ("served", "2019-01-01"), ("now", None), ("future", None)],
)
def test_the_page_comes_before_the_sitemap_and_that_before_the_server(web_index, name, day):
    assert [day_of(hit) for hit in web_index.search(f"{name} path:/{name}").hits] == [day]


def test_a_document_on_a_site_is_found_by_the_name_of_its_file(web_index):
    assert [hit.title for hit in web_index.search("tariff kind:document", exact=True).hits] == ["Price list"]


def test_documents_give_their_properties(site):
    dublin = 'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:x="urn:x"'
    shared = "<dc:creator>Registry</dc:creator><dc:description>Costs</dc:description>"
    core = f"<c {dublin}>{shared}<x:keywords>okapi</x:keywords><x:created>2013-01-01</x:created>"
    core += "<x:modified>2021-03-15T10:00:00Z</x:modified></c>"
    meta = (
        f"<c {dublin}>{shared}<x:keyword>gnu</x:keyword><x:keyword>okapi</x:keyword><dc:date>2021-03-15</dc:date></c>"
    )
    site.page("a.docx", with_parts(docx(paragraph("fees")), {"docProps/core.xml": core}))
    site.page("b.odt", with_parts(opendocument("<office:text><text:p>fees</text:p></office:text>"), {"meta.xml": meta}))
    site.page("c.md", "---\ndate: 2021-03-15\nauthor: Registry\ndescription: Costs\nkeywords: [okapi]\n---\nfees")
    information = "<</Author(Registry)/Subject(Costs)/Keywords(okapi)/ModDate(D:20210315100000Z)>>"
    tree = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[4 0 R]/Count 1>>"]
    site.page("d.pdf", pdf_of([*tree, information, "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]>>"]))
    hits = site.crawl().search("okapi", exact=True).hits
    assert [(day_of(hit), hit.author, hit.description) for hit in hits] == [("2021-03-15", "Registry", "Costs")] * 4


def test_the_search_page_shows_only_a_stated_date(web_index):
    with Served(web_index.folder) as server:
        assert ">2021-03-15</time>" in server.get("/", q="stated path:/stated").text
        assert "<time" not in server.get("/", q="served path:/served").text
