"""Do a site, a folder and an archive leave out the same pages, for the same reasons?"""

import pytest
from support.http import Server, links
from support.visitor import write_files
from support.warc import record

import scova

NOINDEX = '<meta name="robots" content="noindex">'
PAGES = {
    "moved.html": f'{NOINDEX}<meta http-equiv="refresh" content="0; url=tea.html"><p>Moved',
    "hidden.html": f"{NOINDEX}<p>Hidden",
    "reloads.html": '<meta http-equiv="refresh" content="0; url=reloads.html#top"><p>Scores',
    "writes.html": '<meta http-equiv="refresh" content="0; url=mailto:tea@example.org"><p>Write to us',
    "tea.html": "<p>Tea",
    "tea-copy.html": "<p>Tea",
}
PAGES["index.html"] = "<p>Home " + links(*PAGES)


@pytest.fixture(params=["site", "folder", "archive"])
def source(request, tmp_path):
    if request.param == "site":
        with Server() as server:
            for name, html in PAGES.items():
                server.page("/" + name, html)
            yield server.url("/index.html")
    elif request.param == "folder":
        yield write_files(tmp_path / "pages", PAGES)
    else:
        (tmp_path / "pages.warc").write_bytes(b"".join(record("/" + name, html) for name, html in PAGES.items()))
        yield tmp_path / "pages.warc"


def test_redirects_noindex_and_copies(source, tmp_path):
    with scova.Index(tmp_path / "index") as index:
        assert index.crawl(source).pages == 4
        log = {entry.url.rpartition("/")[2]: entry.reason for entry in index.log() if entry.url.endswith(".html")}
    assert log == {"moved.html": "redirect", "hidden.html": "noindex", "tea-copy.html": "duplicate"}
