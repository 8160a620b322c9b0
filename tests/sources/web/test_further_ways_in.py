"""Does a crawl reach the pages that no link in a text leads to?"""

import pytest
from support.documents import pdf
from support.http import Reply

from scova.sources.web.walking.sitemaps import parse_sitemap


@pytest.mark.parametrize(
    ("start", "landing", "reached"),
    [
        ("/", "/index.php/Main_Page", ["/docs/b", "/images/a"]),
        ("/index.php", "/index.php/Main_Page", ["/docs/b", "/images/a"]),
        ("/docs", "/docs/", ["/docs/b"]),
        ("/docs", "/docs/en/", ["/docs/b"]),
        ("/old/", "/docs/", ["/docs/b"]),
    ],
)
def test_the_start_folder_stays_in_scope_after_a_redirect_below_it(web, start, landing, reached):
    web.redirect(start, landing)
    web.article(landing, "/images/a", "/docs/b")
    web.article("/images/a")
    web.article("/docs/b")
    web.crawl(start)
    assert web.indexed == sorted([landing, *reached])


def test_links_in_the_head_and_embedded_documents_are_followed(web):
    head = """<link rel="next" href="2?a=1&amp;b=2#top"><link rel="Alternate" hreflang="it" href="/it">
        <link rel="stylesheet" href="s.css"><link rel="alternate stylesheet" href="t.css"><link rel="icon" href="i.ico">
        <link rel="alternate" type="application/rss+xml" href="/feed"><link rel="prev nofollow" href="/0">"""
    text = '<object data="a.pdf"></object><embed src="b.pdf#page=2"><object data="drawing.svg"></object>'
    web.article("/", "/photos.zip", head=head, text=text)
    web.article("/2?a=1&b=2", head='<meta name="robots" content="nofollow"><link rel="next" href="/3">')
    web.article("/it")
    web.file("/photos.zip", b"PK", "application/zip")
    for name in "ab":
        web.file(f"/{name}.pdf", pdf([[f"sencha {name}"]]), "application/pdf")
    for _ in range(2):
        web.crawl()
        assert web.fetched == web.indexed == ["/", "/2?a=1&b=2", "/a.pdf", "/b.pdf", "/it", "/photos.zip"]


def test_link_and_refresh_headers_are_followed(web):
    link = '</s.css>; rel=preload, </2,b>; title="a, <b>"; rel="next", </api>; rel=alternate; type="application/json"'
    web.article("/", headers={"Link": link})
    web.page("/2,b", "", {"Refresh": "0; url=/3"})
    web.article("/3", headers={"Refresh": "600;URL='/4'"})
    web.article("/4", headers={"Refresh": "60"})
    for _ in range(2):
        web.crawl()
        assert (web.indexed, web.log) == (["/", "/3", "/4"], {"/2,b": "redirect"})


def test_a_link_header_that_is_new_on_an_unchanged_page_is_followed(web):
    web.script("/", Reply(body="<p>tea"), Reply(body="<p>tea", headers={"Link": "</2>; rel=next"}))
    web.article("/2")
    assert [web.crawl().pages, web.crawl().pages] == [1, 2]


def test_canonical_in_a_header_chooses_the_hit(web):
    words = " ".join(f"word{number}" for number in range(100))
    web.article("/", "/a")
    web.page("/a", f"<p>{words} print", {"Link": f'<{web.url("/the-article")}>; rel="canonical"'})
    web.page("/the-article", f"<p>{words}")
    web.crawl()
    assert web.find("word7") == ["/the-article"]


RSS = """<rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom"><channel><link>{0}/blog</link>
    <image><link>{0}/logo</link></image><item><atom:link href="{0}/no"/><link>{0}/a</link></item>
    <item><description><![CDATA[a & b]]></description><link>{0}/b?x=1&y=2</link></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><link href="{0}/blog"/>
    <entry><link rel="edit" href="{0}/no"/><link href="/a"/></entry>
    <entry><link rel="alternate" href="{0}/b?x=1&amp;y=2"></link></entry></feed>"""
RDF = """<rdf:RDF xmlns:rdf="r"><channel><link>{0}/blog</link></channel><item><link>{0}/a</link></item>
    <item><link><![CDATA[{0}/b?x=1&y=2]]></link></item></rdf:RDF>"""
RAW_AMPERSAND = "<urlset><url><loc>{0}/b?x=1&y=2</loc></url><url><loc>{0}/&#97;</loc></url></urlset>"


@pytest.mark.parametrize("text", [RSS, ATOM, RDF, RAW_AMPERSAND], ids=["rss", "atom", "rdf", "ampersand"])
def test_feeds_and_sloppy_sitemaps_list_their_pages(web, text):
    for path in ("/", "/a", "/b?x=1&y=2"):
        web.article(path)
    web.file("/sitemap.xml", text.format(web.origin), "application/xml")
    web.crawl()
    assert (web.indexed, web.log) == (["/", "/a", "/b?x=1&y=2"], {})


def test_atom_tells_when_an_entry_changed():
    feed = (
        b'<feed><updated>2031</updated><entry><link href="/a"/><updated>2030-01-02T00:00:00Z</updated></entry></feed>'
    )
    assert parse_sitemap(feed, "http://site.test/feed").pages == {"http://site.test/a": "2030-01-02T00:00:00Z"}


def test_a_damaged_sitemap_is_logged_gives_what_it_can_and_removes_nothing(web):
    def listing(*paths):
        return "<urlset>" + "".join(f"<url><loc>{web.url(path)}</loc></url>" for path in paths)

    for path in ("/", "/a", "/b"):
        web.article(path)
    web.file("/sitemap.xml", listing("/a") + "</urlset>", "application/xml")
    web.crawl()
    web.file("/sitemap.xml", listing("/b") + "<url><lo", "application/xml")
    web.crawl()
    assert (web.indexed, web.log) == (["/", "/a", "/b"], {"/sitemap.xml": "sitemap"})
