"""Do rows of links that recur inside articles go, and does what only looks like one stay?"""

import random

import pytest
from support.portal import indexed, parsed
from support.teahouse import articles, framed, links, page, prose, sized

from scova.pages.content.classify import classify
from scova.pages.content.templates.template import Template, learn


def languages(number):
    names = [*["Deutsch"] * (number % 2), "English", "Français", *["Türkçe"] * (number % 3 == 0)]
    return [f'<a href="/{name}/{number}">&nbsp;{name}&nbsp;</a>' for name in names]


def amid(frame, count, row):
    return [page(frame, f"Tea {n}", f"<p>{prose(n)}</p>{row(n)}<p>{prose(n + 50)}</p>") for n in range(count)]


@framed
@sized
@pytest.mark.parametrize(
    "row",
    [
        lambda n: f"<div><p>Available languages: {' | '.join(languages(n))}</p></div>",
        lambda n: f"<ul><li>{'<li>'.join(languages(n))}</ul>",
        lambda n: f'<p>Next: <a href="/n">Oolong {n}</a> [<a href="/c">Contents</a>][<a href="/i">Index</a>]</p>',
        lambda n: f'<div><h4>Pass it on</h4><a href="/mail?{n}">Mail</a> <a href="/print?{n}">Print</a></div>',
    ],
    ids=["languages", "listed languages", "pager", "sharing"],
)
def test_a_stock_row_amid_the_prose_goes(frame, count, row):
    for number, found in enumerate(indexed(amid(frame, count, row))):
        assert found.text == f"Tea {number}\n{prose(number)}\n{prose(number + 50)}"


def test_a_stock_row_is_known_by_its_label_on_a_page_with_one_language():
    pages = amid("named", 30, lambda n: f"<p>Languages: {' | '.join(languages(n)[: 9 if n != 2 else 1])}</p>")
    assert not any("English" in found.text for found in indexed(pages))


@pytest.mark.parametrize(("frame", "count", "stays"), [("named", 30, False), ("named", 3, True), ("main", 30, True)])
def test_a_lone_link_goes_only_on_strong_evidence(frame, count, stays):
    found = indexed(amid(frame, count, lambda n: f'<p><a href="/order/{n}">Order a sample</a></p>'))
    assert ["Order" in one.text for one in found] == [stays] * count


@framed
@sized
@pytest.mark.parametrize(
    "row",
    [
        '<p>Sencha {n}, 4 euros <a href="/b">Buy</a> <a href="/w">Watch</a></p>',
        '<p>Tags: <a href="/t">tea</a>, <a href="/s">Sencha {n}</a></p>',
        '<div class="warning"><p>Mind: <a href="/a">Sencha scalds</a>, <a href="/b">lids slip</a></p></div>',
        '<dl><dt>Kinds:<dd><a href="/a">Sencha</a>, <a href="/b">Assam</a></dl>',
        '<p>Try <a href="/a">Sencha</a> or <a href="/b">Assam</a>.</p>',
        '<h2><a href="#s">Sencha</a> <a href="#s">¶</a></h2>',
        '<p>Sencha <a href="#s">¶</a> <a href="#t">↑</a></p>',
        '<p>Sencha is sold only to <a href="/m">members</a></p>',
    ],
    ids=["own words", "own links", "warning", "definition", "sentence", "heading", "marks", "link in words"],
)
def test_a_row_that_says_something_stays(frame, count, row):
    assert all("Sencha" in found.text for found in indexed(amid(frame, count, lambda n: row.format(n=n))))


@framed
def test_a_pages_own_links_stay_where_the_others_have_a_stock_row(frame):
    pages = amid(frame, 30, lambda n: f"<ul><li>{'<li>'.join(languages(n))}</ul>" if n else links(["sencha", "assam"]))
    first, *others = indexed(pages)
    assert "About sencha" in first.text
    assert not any("English" in found.text for found in others)


@framed
def test_versions_of_a_page_keep_its_list(frame):
    def version(number):
        shared = f"<p>{prose(0, 12)}</p>{links(['sencha', 'assam'])}"
        return page(frame, "Tea", f"<p>{prose(number + 1, 1)}</p>{shared}<p>{prose(number + 50, 1)}</p>")

    assert all("About sencha" in found.text for found in indexed([version(number) for number in range(20)]))


def test_an_index_keeps_its_list_at_the_position_of_a_line_of_links():
    def with_last(number, last):
        return f"<div><h1>Tea {number}</h1><p>{prose(number)}</p></div><div>{last}</div>"

    usual = [with_last(n, f'<a href="/p">Oolong {n}</a> <a href="/n">Oolong {n + 1}</a>') for n in range(45)]
    *found, index = indexed([*usual, with_last(99, links(range(200)))])
    assert not any("Oolong" in one.text for one in found)
    assert "About 199" in index.text


def test_a_chapters_contents_stay_on_a_small_site_with_a_wordy_footer():
    def chapter(title, body):
        return f"<div><div><h1>{title}</h1>{body}</div></div><div>{prose(77, 4)} © 2024 Teahouse</div>"

    contents = chapter("Kinds", f"<p>{prose(99, 2)}</p><div>{links(range(9))}</div>")
    found = indexed([contents, *(chapter(f"Tea {n}", f"<p>{prose(n, 20)}</p>") for n in range(4))])
    assert "About 8" in found[0].text


def test_a_template_stored_without_rows_or_block_counts_still_applies():
    pages = parsed(articles("named", 20))
    template = learn(pages)
    stored = template.to_json()
    del stored["stock"]
    stored["places"] = [place[:6] for place in stored["places"]]
    old, new = (classify(pages, [one] * 20).reasons.tolist() for one in (Template.from_json(stored), template))
    assert old == new


def test_tangled_links_are_judged_alike_in_any_batch():
    rng = random.Random(0)
    pieces = ["<a href=x>", "<a href=y>", "</a>", "<div>", "</div>", "<object>", "</object>", "<li>", "en", "é ", " | "]
    for _ in range(10):
        shared = "".join(rng.choices(pieces, k=25))
        htmls = [
            page("bare", "Tea", f"<p>{prose(n)}</p>{shared}{''.join(rng.choices(pieces, k=9))}") for n in range(12)
        ]
        template = learn(parsed(htmls))
        alone = [reason for html in htmls for reason in classify(parsed([html]), [template]).reasons.tolist()]
        assert classify(parsed(htmls), [template] * 12).reasons.tolist() == alone
