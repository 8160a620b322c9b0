"""What do learned templates drop, and what must they leave?"""

import json
import random

import pytest
from support.portal import indexed, parsed, portal
from support.site import paths
from support.teahouse import FRAMES, articles, framed, links, page, prose, sized

from scova.pages.content.classify import classify
from scova.pages.content.templates.template import Template, learn
from scova.pages.model import Zone


@framed
@sized
def test_menu_footer_and_site_name_go_and_the_article_stays(frame, count):
    for number, found in enumerate(indexed(articles(frame, count))):
        assert found.text == f"Tea {number}\n{prose(number)}\n{prose(-number - 1)}"
        assert found.title == f"Tea {number}"


@framed
@sized
@pytest.mark.parametrize(
    "kept",
    [
        '<div class="warning"><p>Boiling water scalds. Read the <a href="/safe">safety notes</a> first.</p></div>',
        "<p>Boiling water scalds, so keep children away from the kettle.</p>",
        '<pre><a href="/k">kettle</a>.<a href="/s">scalds</a>()</pre>',
        "<table><tr><th>Heat<th>Risk<tr><td>{n}<td>scalds</table>",
        '<dl><dt><a href="/s">scalds</a><dd>What water of {n} degrees does.</dl>',
        '<p>See <a href="/s">why water scalds</a> and <a href="/b">how to treat burn {n}</a>.</p>',
    ],
    ids=["warning", "sentence", "code", "table", "definitions", "links in prose"],
)
def test_what_recurs_inside_articles_stays(frame, count, kept):
    assert all("scalds" in found.text for found in indexed(articles(frame, count, lambda n: kept.format(n=n))))


@framed
@sized
def test_short_forum_replies_stay(frame, count):
    def thread(number):
        return "".join(
            f'<div><div><a href="/u{turn}">member{turn}</a></div><div>Agreed {number}x{turn}</div>'
            '<div><a href="#r">Reply</a> <a href="#q">Quote</a> <a href="#f">Flag</a></div></div>'
            for turn in range(1 + number % 3)
        )

    for number, found in enumerate(indexed(articles(frame, count, thread))):
        assert all(f"Agreed {number}x{turn}" in found.text for turn in range(1 + number % 3))


@framed
@sized
def test_a_pages_own_list_of_links_stays_as_a_link_list(frame, count):
    own = links(["oolong", "sencha", "assam"])
    odd = [page(frame, "Index", own), page(frame, "Kinds", f"<p>{prose(99, 1)}</p>{own}")]
    for found in indexed(odd + articles(frame, count))[:2]:
        assert [block.zone for block in found.blocks if "About" in block.text] == [Zone.LINK_LIST] * 3
        assert "Careers" not in found.text


@framed
@pytest.mark.parametrize(("subjects", "versions"), [(1, 3), (2, 2), (3, 10), (1, 20)])
def test_copies_and_versions_of_a_page_keep_their_text(frame, subjects, versions):
    def manual(subject, version):
        sections = [f"<div><h2>Step {step}</h2><p>{prose(10 * subject + step)}</p></div>" for step in range(3)]
        return page(frame, f"Tea {subject}", f"<p>Since release {version // 2}.</p>" + "".join(sections))

    numbers = [(subject, version) for subject in range(subjects) for version in range(versions)]
    for (subject, _), found in zip(numbers, indexed([manual(*pair) for pair in numbers]), strict=True):
        assert all(prose(10 * subject + step) in found.text for step in range(3))
        assert found.title.startswith(f"Tea {subject}")


@pytest.mark.parametrize("count", [1, 3, 30])
@pytest.mark.parametrize(
    "html",
    [
        "<p>green tea</p>",
        "green tea",
        "<title>Page {n}</title><h1>Page {n}</h1><p>green tea</p>",
        "<title>Page {n}</title><div>green tea</div><div>number {n}</div>",
        '<p>green tea {n}</p><a href="/{n}">next</a>',
        '<a href="/a">green tea</a> <a href="/b">black tea</a>',
        '<h1>List {n}</h1><ul><li><a href="/a">green tea</a><li><a href="/b">tea {n}</a></ul>',
        '<p>Page {n} says a little more than the others do.</p><p><a href="/a">green tea</a></p>',
    ],
)
def test_tiny_pages_stay_findable(html, count):
    assert all("green tea" in found.text for found in indexed([html.format(n=n) for n in range(count)]))


@pytest.mark.parametrize("html", ["", "<title>Only a title</title>", "<frameset><frame src=a></frameset>", "<img>"])
def test_pages_without_text_are_no_trouble(html):
    assert [found.text for found in indexed([html] * 4)] == [""] * 4


def test_previous_and_next_go_although_their_text_changes():
    def pager(n):
        return f'<div><a href="/p">Oolong {n - 1}</a> <a href="/n">Oolong {n + 1}</a></div>'

    pages = [html + pager(n) for n, html in enumerate(articles("bare", 30))]
    assert not any("Oolong" in found.text for found in indexed(pages))


def test_each_part_of_a_site_has_its_own_template():
    news = [html for _, html in portal(20, "tables").values()]
    found = indexed(news + articles("bare", 20))
    assert not any("彩票" in one.text or "Careers" in one.text for one in found)
    assert all(one.text for one in found)


def test_an_odd_page_keeps_what_it_has_where_others_have_chrome():
    usual = [f"<div><h1>Tea {n}</h1><p>{prose(n)}</p></div><div>{links([n, n + 1, n + 2])}</div>" for n in range(60)]
    odd = f"<div><h1>Odd</h1><p>Short.</p></div><div><p>{prose(99, 9)} <a href=/>Home</a></p></div>"
    *found, last = indexed([*usual, odd])
    assert not any("About" in one.text for one in found)
    assert prose(99, 9) in last.text


def test_an_odd_page_keeps_its_heading_where_others_have_a_menu():
    usual = [f'<div class="top">{links([n, n + 1])}</div><div><p>{prose(n)}</p></div>' for n in range(45)]
    odd = f'<div class="top"><h1><a href="/odd">Samovars</a></h1></div><div><p>{prose(99)}</p></div>'
    pages = parsed([*usual, odd])
    zones = classify(pages, [learn(parsed(usual))] * len(pages)).zones
    assert zones[:3].tolist() == [Zone.CHROME, Zone.CHROME, Zone.PROSE]
    assert zones[-2:].tolist() == [Zone.HEADING, Zone.PROSE]


@pytest.mark.parametrize(
    ("pattern", "own"),
    [
        ("{} — Teahouse 3.1 manual", "{}"),
        ("Teahouse: {}", "{}"),
        ("{} (Teahouse 3)", "{}"),
        ("{}_新闻_茶馆", "{}"),
        ("Page {}", "Page {}"),
        ("tea_{}", "tea_{}"),
        ("Teahouse", ""),
    ],
)
def test_what_every_title_repeats_is_muted(pattern, own):
    names = [f"Oolong{number}" for number in range(5)]
    pages = [f"<title>{pattern.format(it)}</title>" + FRAMES["named"].format(f"<p>{prose(it)}</p>") for it in names]
    assert [found.title for found in indexed(pages)] == [own.format(name) for name in names]


def test_template_ignores_order_and_small_edits_and_survives_json():
    pages = [html for _, html in portal(30, "classes").values()]
    template = learn(parsed(pages))
    assert template.places
    assert learn(parsed(pages[::-1])) == template
    assert learn(parsed([pages[0].replace("。", "，另有补充。"), *pages[1:]])) == template
    assert Template.from_json(json.loads(json.dumps(template.to_json()))) == template


def test_a_page_is_judged_alike_in_any_batch():
    rng = random.Random(1)
    sites = [[html for _, html in portal(15, style).values()] for style in ("tables", "flat")] + [articles("main", 5)]
    pairs = [(html, template) for site in sites for template in (learn(parsed(site)), None) for html in site[:5]]
    rng.shuffle(pairs)
    together = classify(parsed([html for html, _ in pairs]), [template for _, template in pairs])
    alone = [classify(parsed([html]), [template]).reasons.tolist() for html, template in pairs]
    assert together.reasons.tolist() == [reason for reasons in alone for reason in reasons]


def test_pages_are_weighed_again_when_a_refresh_reveals_the_template(site):
    def write(numbers):
        for n in numbers:
            site.page(f"/{n}", f"<div>Samovar season is here</div><div><h1>Tea {n}</h1><p>{prose(n)}</p></div>")

    write([0])
    assert paths(site.crawl().search("samovar")) == ["/0.html"]
    write(range(1, 20))
    assert site.crawl().search("samovar").total == 0


def test_a_list_page_keeps_its_list_where_articles_have_related_links():
    def listed(names):
        return links(names).replace("<ul>", '<ul class="list">')

    usual = articles("named", 60, lambda n: listed([n + 1, "samovars"]))
    *found, index = indexed([*usual, page("named", "Index", listed(["oolong", "sencha"]))])
    assert not any("samovars" in one.text for one in found)
    assert index.text == "Index\nAbout oolong\nAbout sencha"
