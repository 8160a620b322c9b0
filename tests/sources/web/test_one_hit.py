"""Does one page make one hit, and a file that we do not read still make one?"""

import secrets

import pytest
from support.http import Reply, links

TEA = (
    "<title>Tea</title><h1>Green tea</h1><p>Leaves are picked in spring, steamed within hours, rolled by hand and "
    "dried over charcoal, which keeps their colour and gives the brew its grassy taste. Use water that has cooled a "
    "little, steep for two minutes, and pour out every drop so that a second cup is as good as the first.</p>"
)


def test_aliases_make_one_hit_that_any_of_them_names(web):
    canonical = '<link rel="canonical" href="/tea/">'
    aliases = ["/old", "/copy", "/print", "/tea/index.html", "/moved"]
    tracked = ["/tea/?utm_source=mail&fbclid=1", "/tea/?PHPSESSID=abc", "/tea/;jsessionid=A1", "/tea/?ref=home"]
    web.article("/", *aliases, *tracked, "/other", "/story?sid=12", "/story?sid=13")
    web.page("/tea/", TEA)
    web.redirect("/old", "/tea/#top")
    web.page("/copy", canonical + TEA)
    web.page("/print", canonical + TEA + "<p>Printed today")
    web.page("/tea/index.html", TEA + "<!-- made in 3 ms -->")
    web.page("/moved", '<meta http-equiv="refresh" content="0; url=/tea/"><p>The grassy page has moved')
    web.page("/other", canonical + "<p>Coffee is another drink, whatever this page claims.")
    web.route("/story", lambda request: Reply(body=request.target))

    for _ in range(2):
        web.crawl(ignore_parameters="ref")
        assert web.indexed == ["/", "/other", "/story?sid=12", "/story?sid=13", "/tea/"]
        assert web.find("grassy") == ["/tea/"]
        assert web.fetched.count("/tea/") == 1
        assert {web.index.page(web.url(path)).url for path in aliases + tracked[:3]} == {web.url("/tea/")}
        assert web.log["/print"] == "duplicate"


def test_copy_takes_over_when_its_original_changes_or_goes(web):
    web.article("/", "/ccc", "/bb", "/a")
    for path in ("/a", "/bb", "/ccc"):
        web.page(path, TEA)
    web.crawl()
    assert web.find("grassy") == ["/a"]

    web.page("/a", TEA.replace("grassy", "smoky"))
    web.crawl()
    assert (web.find("smoky"), web.find("grassy")) == (["/a"], ["/bb"])

    web.remove("/bb")
    web.crawl()
    assert web.find("grassy") == ["/ccc"]


@pytest.mark.parametrize("change", ["its text", "where it redirects", "into a redirect", "the end of its redirect"])
def test_a_page_becomes_a_copy_when_its_canonical_url_changes_to_match(web, change):
    web.star("/print", "/claimed", "/tea", "/other")
    web.page("/print", '<link rel="canonical" href="/claimed">' + TEA + "<p>Printed today")
    if change in ("where it redirects", "into a redirect"):
        web.page("/tea", TEA)
    if change in ("where it redirects", "the end of its redirect"):
        web.redirect("/claimed", "/other" if change == "where it redirects" else "/tea")
    web.crawl()
    assert "/print" in web.find("grassy")

    if change == "its text":
        web.page("/claimed", TEA)
    else:
        web.page("/tea", TEA)
        web.redirect("/claimed", "/tea")
    web.crawl()
    assert web.find("grassy") == ["/claimed" if change == "its text" else "/tea"]


def test_identical_pages_still_lead_to_their_own_children(web):
    web.article("/", "/one/", "/two/")
    for folder in ("one", "two"):
        web.page(f"/{folder}/", links("notes"))
        web.article(f"/{folder}/notes")
    for _ in range(2):
        web.crawl()
        assert web.indexed == ["/", "/one/", "/one/notes", "/two/notes"]


def test_page_that_redirects_to_itself_for_a_session_is_one_page(web):
    def needs_cookie(request):
        if request.headers["Cookie"] == "seen=1":
            return Reply(body="<p>welcome")
        return Reply(302, headers={"Location": "/door", "Set-Cookie": "seen=1; Path=/"})

    web.article("/", "/door", "/shop")
    web.route("/door", needs_cookie)
    web.redirect("/shop", "/shop?jsessionid=7")
    web.page("/shop?jsessionid=7", "<p>shelves")
    web.crawl()
    assert web.indexed == ["/", "/door", "/shop"]


def test_error_page_sent_with_200_is_not_indexed(web):
    layout = "<title>Teas</title><nav>Home Shop</nav><p>{}</p>"
    web.fallback = lambda it: Reply(body=layout.format(f"Sorry, {it.target} is not here. Ref 0{secrets.token_hex(4)}"))
    web.article("/", "/real", "/short", "/lost", "/gone/for-good.html")
    web.page("/real", layout.format("Sorry, the oolong is not here until the ship comes."))
    web.page("/short", layout.format("Oolong is here."))
    web.crawl()
    assert web.indexed == ["/", "/real", "/short"]
    assert set(web.log.values()) == {"error-page"}


def test_unread_file_is_found_by_name_and_link_text(web):
    web.page("/", '<a href="/dl/teapot-1.2.zip">Source archive</a> <a href="get?id=7">kettle firmware</a>' + links("a"))
    web.page("/a", '<p>More: <a href="/latest">newest &lt;release&gt;</a> and <a href="/notes.txt">scribbles</a>')
    web.redirect("/latest", "/dl/teapot-1.2.zip")
    web.file("/dl/teapot-1.2.zip", b"PK secretword " * 100_000, "application/zip")
    web.file("/get?id=7", b"\0", "application/octet-stream", {"Content-Disposition": 'attachment; filename="k9.bin"'})
    web.file("/notes.txt", "plain words")
    web.crawl(max_body_bytes=10_000)

    def files(query):
        return web.find(f"{query} kind:file")

    assert files("teapot") == files("archive") == files("release") == files("type:zip") == ["/dl/teapot-1.2.zip"]
    assert files("firmware") == files("k9") == ["/get?id=7"]
    assert web.index.search("teapot").hits[0].size == 1_400_000
    assert web.find('"secretword"') == []
    assert (web.find("plain words"), web.find("scribbles")) == (["/notes.txt"], ["/a"])
    assert web.crawl().changed == 0

    web.page("/a", '<p>More: <a href="/latest">stable version</a> and <a href="/notes.txt">scribbles</a>')
    web.crawl()
    assert (files('"release"'), files("stable")) == ([], ["/dl/teapot-1.2.zip"])


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1251", "koi8-r", "shift_jis"])
def test_real_page_differs_from_the_error_page_in_any_encoding(web, encoding):
    def reply(text):
        html = f"<title>Tea Ltd</title><p>{text}</p>{links('/green', '/lost')}"
        return Reply(body=html.encode(encoding), media_type=f"text/html; charset={encoding}")

    web.fallback = lambda request: reply("Страница не найдена")
    web.script("/", reply("Добро пожаловать"))
    web.script("/green", reply("Зелёный чай"))
    web.crawl()
    assert (web.indexed, web.log) == (["/", "/green"], {"/lost": "error-page"})


def test_folder_listing_is_one_hit_however_it_can_be_sorted(web):
    orders = links("?C=N;O=D", "?C=M;O=A", "?C=S&amp;O=A", "?C=D;O=A;F=2", "?C=Norway")
    web.route("/", lambda request: Reply(body=f"<title>Index of /</title><p>{request.target}</p>{orders}"))
    web.crawl()
    assert web.fetched == web.indexed == ["/", "/?C=Norway"]
