"""Does a page keep what it alone says in a place that is chrome on the others?"""

import pytest
from support.portal import indexed
from support.site import paths
from support.teahouse import MENU, prose

NOTICE = "This release has been withdrawn"
HEADERS = {
    "a box": '<header><nav>{menu}</nav>{crumbs}<div class="status">{notice}</div></header>',
    "like its neighbour": "<header><p>Teahouse releases</p><nav>{menu}</nav>{crumbs}<p>{notice}</p></header>",
    "beside changing text": "<header><nav>{menu}</nav>{crumbs}<p>Build {number}</p><p>{notice}</p></header>",
    "in the menu's line": '<div class="top"><div>{menu} <b>{notice}</b></div>{crumbs}</div>',
}


def release(number, header, notice=""):
    crumbs = f'<ol><li><a href="/">Breadcrumb</a><li>Batch number {number}</ol>'
    top = HEADERS[header].format(menu=MENU, crumbs=crumbs, notice=notice, number=number)
    body = f"<main><h1>Release {number}</h1><p>{prose(number)}</p><p>{prose(-number - 1)}</p></main>"
    return f"<title>Release {number}</title>{top}{body}<footer>Teahouse, Elm Road</footer>"


@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize(("count", "odd"), [(59, [3]), (59, [55]), (59, [3, 4, 55]), (8, [3])], ids=str)
def test_a_notice_is_content_whether_or_not_its_page_is_in_the_sample(header, count, odd):
    found = indexed([release(number, header, NOTICE * (number in odd)) for number in range(count)])
    assert [number for number, page in enumerate(found) if NOTICE in page.text] == odd
    for chrome in ("Careers", "Breadcrumb", "Batch", "Elm Road", "Teahouse"):
        assert not any(chrome in page.text for page in found)


@pytest.mark.parametrize("notice", ["Withdrawn", 'Withdrawn for a fault: see <a href="/why">why</a>.'])
def test_a_notice_makes_a_hit(site, notice):
    for number in range(59):
        site.page(f"/{number}.html", release(number, "a box", notice * (number == 17)))
    index = site.crawl()
    assert paths(index.search("withdrawn")) == ["/17.html"]
    assert not index.search("careers OR breadcrumb OR batch").hits
