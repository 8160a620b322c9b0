"""Is a closed file told from an outage, in the ways that only folders and archives have?"""

import os

import pytest
from support.documents import pdf, with_password
from support.site import paths
from support.warc import record

import scova

TEAS = ["assam", "bancha", "ceylon", "dooars", "earl", "fukamushi", "gyokuro", "hojicha"]
STATUS = "https://status.test"
FORM = '<title>Sign in</title><form><input type="password"></form>'


def article(tea):
    return f"<title>{tea}</title><p>Brew this tea, which is called {tea}, with {tea}water."


def archive(day, **answer):
    """Every page as an article, or with this answer."""
    pages = {"/": "home"} | {f"/{tea}": tea for tea in TEAS}
    return b"".join(record(path, day=day, **answer or {"body": article(tea)}) for path, tea in pages.items())


def refusing(monkeypatch, ending):
    """Permissions do not stop root, who may be running the tests."""
    scandir = os.scandir

    def refuse(path):
        if str(path).endswith(ending):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)


@pytest.fixture
def warc(site, tmp_path):
    def write_and_crawl(data, **settings):
        (tmp_path / "site.warc").write_bytes(data)
        site.index.crawl(tmp_path / "site.warc", **settings)

    write_and_crawl(archive(1))
    return write_and_crawl


@pytest.mark.parametrize(("closed", "left"), [("/site/locked", 1), ("/site", 0)])
def test_a_folder_that_may_no_longer_be_listed_loses_its_text_and_names(site, monkeypatch, closed, left):
    for tea in TEAS:
        site.page(f"/locked/{tea}.html", article(tea))
    site.page("/locked/salaries.zip", b"PK")
    site.page("/locked-out.html", article("sencha"))
    index = site.crawl()
    with monkeypatch.context() as patch:
        refusing(patch, closed)
        for _ in range(2):
            with pytest.raises(scova.SourceError, match="now closed"):
                index.crawl()
            assert (index.search("brew").total, index.search("salaries").total) == (left, 0)
        assert "forbidden" in {entry.reason for entry in index.log()}
    index.crawl()
    assert (index.search("brew").total, index.search("salaries").total) == (9, 1)


def test_a_document_that_gains_a_password_loses_its_text(site):
    site.page("/index.html", article("sencha"))
    site.page("/plan.pdf", pdf([["merger"]]))
    assert site.crawl().search("merger").total == 1
    site.page("/plan.pdf", with_password("plan.pdf"))
    assert site.crawl().search("merger").total == 0
    assert [entry.reason for entry in site.index.log()] == ["password"]


@pytest.mark.parametrize(
    ("text", "alarm", "left"),
    [('<meta name="robots" content="noindex"><p>Brew', "now closed", 0), ("<p>Wir sind gleich da.", "one notice", 8)],
)
def test_a_build_that_overwrites_every_page(site, text, alarm, left):
    for tea in TEAS:
        site.page(tea, article(tea))
    index = site.crawl()
    for tea in TEAS:
        site.page(tea, f"<title>{tea}</title>{text}")
    with pytest.raises(scova.SourceError, match=alarm):
        index.crawl()
    assert (index.search("brew").total, index.search("gleich").total) == (left, 0)
    for tea in TEAS:
        site.page(tea, f"<p>Steep {tea}.")
    index.crawl()
    assert index.search("steep").total == 8


@pytest.mark.parametrize(
    "data",
    [
        *(archive(2, status=f"{status} No") for status in (401, 451)),
        archive(2, body=FORM),
        record("/", FORM, day=2),
        archive(2, body="<p>Brew", headers=["X-Robots-Tag: noindex"]),
        record("/", status="302 Found", headers=[f"Location: {STATUS}/a"], day=2) + record("/a", FORM, host=STATUS),
    ],
    ids=["401", "451", "forms", "one form", "noindex", "sent to a form"],
)
def test_an_archive_of_a_closed_site(site, warc, data):
    with pytest.raises(scova.SourceError, match="now closed"):
        warc(data)
    assert site.index.search("brew").total == 0
    warc(archive(3))
    assert site.index.search("brew").total == 9


@pytest.mark.parametrize(
    "data",
    [
        archive(2, body="<p>Temporarily unavailable"),
        archive(1) + record("/", "<p>Temporarily unavailable", day=2),
        archive(2, status="503 Busy", body="<p>Temporarily unavailable"),
        record("/", status="302 Found", headers=[f"Location: {STATUS}/0"], day=2)
        + b"".join(record(f"/{number}", f"<p>Unavailable, day {number}", host=STATUS) for number in range(20)),
    ],
    ids=["notices", "notice at home", "503", "sent to a status page"],
)
def test_an_archive_of_an_outage(site, warc, data):
    for _ in range(2):
        with pytest.raises(scova.SourceError, match="looks like an outage"):
            warc(data)
        assert (site.index.search("brew").total, paths(site.index.search("unavailable"))) == (9, [])
    warc(data, force=True)
    assert site.index.search("brew").total < 9
