"""What may happen to a site between two crawls."""

import pytest

from scova.crawl.run import CrawlError

PAGES = [f"/p{number:02}" for number in range(12)]
ALL = ["/", *PAGES]
DAY = 24 * 3600


def alarm(web, **settings):
    """The message of a crawl that must fail."""
    with pytest.raises(CrawlError) as raised:
        web.crawl(**settings)
    status = web.index.status().sources[0]
    assert status.has_alarm and status.failing_since and status.error == str(raised.value)
    return status.error


def prose(path):
    """Words that no other page has."""
    stem = path[1:].translate(str.maketrans("0123456789", "ghijklmnop"))
    return " ".join(f"{stem}word{chr(97 + n)}" for n in range(26))


def refuse_the_inner_pages(web):
    for path in PAGES:
        web.fail(path, 403)


def all_missing(web):
    for path in PAGES:
        web.remove(path)
