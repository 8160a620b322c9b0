"""Which files does a query find, and in what order, alone and beside pages?"""

import pytest
from support.ftp_index import BASE_URL, listing_of
from support.site import paths

import scova
from scova.search.retrievers.names import browse, roots

FILES = [
    ("办公软件/WPS/wps2007.exe", 29_420_592, "Oct 17  2008"),
    ("办公软件/WPS/使用必读.txt", 975, "Nov 12  2002"),
    ("课程/高等数学_习题.pdf", 5000, "Jan  9  2024"),
    ("课程/高等数学/习题.doc", 10, "Jan 10  2024"),
    ("debian/debian-12.4.ISO", 5_000_000_000, "Feb  1  2024"),
    ("debian/debian-9.iso", 3_000_000_000, "Feb  1  2017"),
    ("debian/net/websocket.tar.gz", 40, "Mar  1  2020"),
    ("debian/net/socket", 30, "Mar  2  2020"),
    ("debian/net/unix_socket_guide.txt", 20, "Mar  3  2020"),
    ("debian/net/socket.c", 50, "Mar  4  2020"),
    ("debian/net/sockets.c", 60, "Mar  5  2020"),
    ("films/Città Aperta.mkv", 700_000_000, "Jun  1  2010"),
    ("films/what?.avi", 600_000_000, "Jun  2  2010"),
    ("films/green_tea.properties", 1, "Jun  3  2010"),
]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    (folder / "ls-lR").write_bytes(listing_of(*FILES).encode())
    with scova.Index(folder / "index") as index:
        index.crawl(folder / "ls-lR", base_url=BASE_URL)
        yield index


def titles(results):
    return [hit.title for hit in results.hits]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("wps", "WPS wps2007.exe"),
        ("2007", "wps2007.exe"),
        ("必读", "使用必读.txt"),
        ("必讀", "使用必读.txt"),
        ("ＷＰＳ２００７.EXE", "wps2007.exe"),
        ("高等数学习题", "高等数学_习题.pdf 习题.doc"),
        ("办公 必读", "使用必读.txt"),
        ("net/guide", "unix_socket_guide.txt"),
        ("debian net", "net"),
        ("*.iso", "debian-12.4.ISO debian-9.iso"),
        ("debian-1?.*", "debian-12.4.ISO"),
        ("net *.c", "socket.c sockets.c"),
        ("sock*", "socket socket.c sockets.c"),
        ("*.* films -citta", "what?.avi green_tea.properties"),
        ("what?.avi", "what?.avi"),
        ("wh?t", ""),
        ("wps2008.exe", ""),
        ('"green tea"', "green_tea.properties"),
        ("title:(debian 9)", "debian-9.iso"),
        ("title:(debian guide)", ""),
        ("socket -guide -web", "socket socket.c sockets.c"),
        ("2007 OR guide", "wps2007.exe unix_socket_guide.txt"),
        ("type:video -citta", "what?.avi"),
        ("type:tar.gz OR type:properties", "websocket.tar.gz green_tea.properties"),
        ("kind:folder path:debian", "debian net"),
        ("path:net/soc", "socket socket.c sockets.c"),
        ("path:pub/*/w*.exe", "wps2007.exe"),
        ("url:files.test/pub/课程/高等数学/", "高等数学 习题.doc"),
        ("site:files.test size:>4gb", "debian-12.4.ISO"),
        ("site:files.test/pub/debian/net type:c", "socket.c sockets.c"),
        ("site:other.test *.iso", ""),
        ("after:2024-01-09 before:2024-01-31 type:doc", "习题.doc"),
        ("lang:en *.iso", ""),
    ],
)
def test_what_a_query_finds(files, query, expected):
    results = files.search(query)
    assert sorted(titles(results)) == sorted(expected.split())
    assert (results.total, results.relaxed) == (len(expected.split()), False)


def test_whole_names_and_whole_words_come_first(files):
    assert titles(files.search("socket")) == [
        "socket",
        "socket.c",
        "unix_socket_guide.txt",
        "sockets.c",
        "websocket.tar.gz",
    ]
    assert titles(files.search("高等数学习题"))[0] == "高等数学_习题.pdf"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Sokcet type:c", "Socket type:c"),
        ("debain gide", "debian guide"),
        ("ebsocket.tra", None),
        ("propretise", None),
        ("propertsei", "properties"),
        ("aperta sock", None),
        ("xylophone", None),
    ],
)
def test_suggestions_come_from_names(files, typed, meant):
    assert files.search(typed, exact=True).suggestion == meant


@pytest.mark.parametrize(
    ("typed", "expected"),
    [("sock", ["socket", "sockets"]), ("net gui", ["net guide"]), ("高等", ["高等数学"]), ("必", ["必读"])],
)
def test_completions_come_from_names(files, typed, expected):
    assert files.complete(typed) == expected


def test_many_whole_words_do_not_hide_a_longer_one(imported):
    names = [f"{word}-{number}" for word, count in (("soc", 150), ("socket", 300)) for number in range(count)]
    assert "socket" in imported(listing_of(*names)).complete("soc")


def test_a_source_left_out_lends_no_name(imported):
    index = imported(listing_of("salaries.xls"))
    assert (index.complete("sal"), index.search("salraies").corrected) == (["salaries"], "salaries")
    assert (index.complete("sal", sources=[]), index.search("salraies", sources=[]).corrected) == ([], None)


def test_sorting_and_paging(files):
    assert [hit.size for hit in files.search("socket sort:size").hits] == [60, 50, 40, 30, 20]
    assert [hit.size for hit in files.search("socket sort:date", limit=2, page=2).hits] == [20, 30]
    assert titles(files.search("socket sort:name", limit=3)) == ["socket", "socket.c", "sockets.c"]


def test_an_unknown_size_or_date_passes_no_filter_and_sorts_last(imported):
    index = imported(listing_of(("x-undated", 5, "Feb 30  2019"), ("x-folder/empty", 0, "Mar  5  2019")))
    assert titles(index.search("size:<1kb sort:size")) == ["x-undated", "empty"]
    assert titles(index.search("after:2000 sort:date")) == ["empty", "x-folder"]
    assert titles(index.search("x- sort:date")) == ["x-folder", "x-undated"]


def test_a_hit_highlights_its_name_and_folders_as_written(files):
    (hit,) = files.search("citta FILM").hits
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["film", "Città"]
    assert (hit.url, hit.type) == (BASE_URL + "films/Citt%C3%A0%20Aperta.mkv", "mkv")


def test_facets_count_every_match(files):
    facets = files.search("debian OR socket", limit=1, facets=True).facets
    assert facets["kind"] == {"file": 7, "folder": 1}
    assert facets["type"] == {"c": 2, "iso": 2, "gz": 1, "txt": 1}
    assert facets["year"] == {"2024": 1, "2020": 5, "2017": 1, "2001": 1}


def test_folders_can_be_browsed(files):
    snapshot = files.snapshot()
    assert [url for _, url, _ in roots(snapshot)] == [BASE_URL]
    folder = browse(snapshot, BASE_URL + "debian", limit=2)
    assert ([hit.title for hit in folder.entries], folder.total) == (["net", "debian-12.4.ISO"], 3)
    assert (folder.parent_url, browse(snapshot, BASE_URL).parent_url) == (BASE_URL, None)
    assert [hit.title for hit in browse(snapshot, folder.url, limit=2, page=2).entries] == ["debian-9.iso"]
    assert browse(snapshot, BASE_URL + "DEBIAN/") is None
    assert browse(snapshot, "ftp://other.test/pub/") is None


def test_neither_pages_nor_files_drown_the_other(site, tmp_path):
    for number in range(15):
        site.page(f"/{number}", f"<title>Page {number}</title><p>Oolong, {number} ways: " + "leaf " * number)
    (tmp_path / "ls-lR").write_text(listing_of(*(f"oolong-{number}.jpg" for number in range(200))))
    index = site.crawl()
    index.crawl(tmp_path / "ls-lR", base_url=BASE_URL)
    results = index.search("oolong")
    assert results.total == 215
    assert 4 <= [hit.kind for hit in results.hits].count("page") <= 6
    for query in ("oolong", "oolong sort:size", "oolong sort:name"):
        whole = index.search(query, limit=215).hits
        paged = [hit for page in range(1, 9) for hit in index.search(query, limit=30, page=page).hits]
        assert [hit.url for hit in paged] == [hit.url for hit in whole]
        assert len({hit.url for hit in whole}) == 215
    scores, sizes = (
        [hit.score for hit in results.hits],
        [hit.size for hit in index.search("oolong sort:size", limit=99).hits],
    )
    assert (scores, sizes) == (sorted(scores, reverse=True), sorted(sizes, reverse=True))


def test_a_crawled_folders_files_are_found_by_name_once(site):
    site.page("/tea.html", "<p>Nothing but water.")
    site.page("/notes/tea (new).txt", "All about tea.")
    site.page("/notes/tea-prices.txt", "Three euros.")
    site.page("/teapot.iso", b"\0\1")
    index = site.crawl()
    results = index.search("tea")
    assert sorted((hit.kind, hit.url.rpartition("/")[2][:5]) for hit in results.hits) == [
        ("document", "tea%2"),
        ("document", "tea-p"),
        ("file", "teapo"),
    ]
    assert results.total == 3
    assert [index.search(query).total for query in ("type:txt", "*.txt", "kind:page", "-euros")] == [2, 2, 1, 3]
    assert paths(index.search("tea.html", exact=True)) == ["/tea.html"]


@pytest.mark.parametrize("refine", ["", "kind:file", "type:zip", "sort:date", "sort:name", "sort:size"])
def test_file_alone_has_the_words_that_pages_have_apart(site, tmp_path, refine):
    site.page("/sencha", "<p>Sencha is steamed.")
    site.page("/yunnan", "<p>Yunnan is a province.")
    (tmp_path / "ls-lR").write_text(listing_of("sencha-yunnan.zip"))
    site.crawl().crawl(tmp_path / "ls-lR", base_url=BASE_URL)
    results = site.index.search("sencha yunnan", refine=refine, facets=True)
    assert [hit.title for hit in results.hits if hit.exact] == ["sencha-yunnan.zip"]
    assert "sort" in refine or results.hits[0].exact
    assert paths(site.index.search("sencha yunnan", refine=refine, exact=True)) == ["/pub/sencha-yunnan.zip"]
