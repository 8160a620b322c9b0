"""Is a closed page taken from visitors when a second source, which is not crawled, holds it too?"""

import contextlib

import pytest

from scova.crawl.run import CrawlError

INNER = ["/hr/", "/hr/pay", "/hr/jobs"]


@pytest.mark.parametrize(("closed", "only"), [(INNER, False), (["/hr/pay"], False), (["/hr/pay"], True)])
def test_the_wider_source_asks_again(web, closed, only):
    web.star("/menu", "/prices", *INNER)
    web.article("/hr/", *INNER)
    web.index.crawl(web.url("/"), web.url("/hr/"))
    for path in closed:
        web.fail(path, 403)
    with pytest.raises(CrawlError) if closed == INNER else contextlib.nullcontext():
        web.index.crawl(web.url(closed[0] if only else "/hr/"), only=only)
    assert web.find("about") == sorted({"/", "/menu", "/prices", *INNER}.difference(closed))
