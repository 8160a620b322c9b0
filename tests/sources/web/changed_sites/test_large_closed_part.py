"""Does the closing of a large part raise an alarm, though it is less than half of its source?"""

import pytest

from scova.crawl.run import CrawlError


def test_a_large_closed_part_is_withheld_with_an_alarm(web):
    closed, others = [f"/staff/{n}" for n in range(20)], [f"/news/{n}" for n in range(30)]
    web.star(*closed, *others)
    web.crawl()
    for path in closed:
        web.fail(path, 401)
    with pytest.raises(CrawlError, match="20 of 51 pages are closed"):
        web.crawl()
    assert web.indexed == sorted(["/", *others])
