"""Does an archive leave out what the robots.txt that it recorded bans?"""

import pytest
from support.site import paths
from support.warc import HOST, record

PAGES = ("/", "/menu", "/old/prices")
OPEN = ["/", "/menu"]


def robots(text="User-agent: *\nDisallow: /old/", **options):
    return record("/robots.txt", text, media_type="text/plain", **options)


def crawl(site, tmp_path, *records, pages=PAGES):
    (tmp_path / "site.warc").write_bytes(b"".join([*(record(it, f"<p>tea at {it}") for it in pages), *records]))
    site.index.crawl(tmp_path / "site.warc")
    return sorted(paths(site.index.search("tea")))


@pytest.mark.parametrize(
    ("records", "found"),
    [
        ([robots()], OPEN),
        ([robots("#" * 100_000 + "\nUser-agent: Scova\nDisallow: /old/")], OPEN),
        ([robots(), robots("busy", status="503 Busy", day=2)], OPEN),
        ([robots(host="https://b.test"), robots(status="301 M", headers=["Location: //b.test/robots.txt"])], OPEN),
        ([robots("", status="404 Not Found", day=2), robots()], list(PAGES)),
        ([robots(host="https://b.test")], list(PAGES)),
        ([robots("User-agent: Wget\nDisallow: /")], list(PAGES)),
    ],
)
def test_the_newest_rules_of_the_pages_origin_count(site, tmp_path, records, found):
    assert crawl(site, tmp_path, *records) == found


@pytest.mark.parametrize("recorded", [PAGES, OPEN])
def test_a_new_ban_closes_a_page_until_it_is_lifted(site, tmp_path, recorded):
    crawl(site, tmp_path)
    assert crawl(site, tmp_path, robots(), pages=recorded) == OPEN
    assert [(entry.url, entry.reason) for entry in site.index.log()] == [(HOST + "/old/prices", "robots")]
    assert crawl(site, tmp_path) == list(PAGES)
