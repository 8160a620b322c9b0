"""A page's title, date, author, description and categories, as `scova.extract` gives them."""

import json
import re
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scova

STORY = "<p>" + "The library opens at nine and closes at five on working days. " * 15 + "</p>"


def linked(*items):
    return "".join(f'<script type="application/ld+json">{json.dumps(item)}</script>' for item in items)


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<title>it:cache_framework [Staff Wiki]</title><h1>Cache framework</h1>", "Cache framework"),
        ("<title>it:cache [Staff Wiki]</title><h1><a href=/start>Staff Wiki</a></h1><h1>Cache</h1>", "Cache"),
        ("<title>Fees - Fenwick College</title>" + meta("og:title", "Fees"), "Fees"),
        ("<title>Fenwick College - Fees</title>" + meta("og:site_name", "Fenwick College"), "Fees"),
        ("<title>Fees - Fenwick College</title><a href=/><img alt='Fenwick College logo'></a>", "Fees"),
        ("<title>Fees | Fenwick College</title>", "Fees"),
        ("<title>Fees - Fenwick College</title><h1><a href=/>Fenwick College</a></h1>", "Fees"),
        ("<title>Traits - The Book</title><h1>The Book</h1><h2>Traits</h2>", "Traits"),
        ("<title>Fees</title><h1>Welcome</h1>", "Fees"),
        ("<title>json — JSON codec — Manual</title><h1>json — JSON codec<a href=#j>¶</a></h1>", "json — JSON codec"),
        (
            "<title>xmlrpc — RPC client access — Manual</title><h1><code>xmlrpc</code> — RPC client access",
            "xmlrpc — RPC client access",
        ),
        ("<title>Using C# - Manual</title><h1>Using C#</h1>", "Using C#"),
        ("<title>The || operator</title><h1>The || operator</h1>", "The || operator"),
        ("<title>Fenwick College</title>" + meta("og:site_name", "Fenwick College"), "Fenwick College"),
        ("<title>学费_枫林学院</title><h1>学费</h1>", "学费"),
        ("<svg><title>An arrow</title></svg><h1>Fees<br>and grants</h1>", "Fees and grants"),
        ("<p>Nothing", ""),
    ],
)
def test_the_title_is_the_pages_own_name(html, title):
    assert scova.extract(html).title == title


@pytest.mark.parametrize(
    "html",
    [
        linked({"@type": "Article", "datePublished": "2021-03-15T23:30:00-08:00", "dateModified": "2022-01-01"}),
        linked({"@graph": [{"@type": "WebSite", "datePublished": "2001-01-01"}, {"datePublished": "2021-03-15"}]}),
        linked({"@type": "WebPage", "dateModified": "2021-03-15"}),
        '<script type="application/ld+json">{"datePublished": </script>' + meta("date", "2021-03-15"),
        linked([1, None, {"@type": [{}], "datePublished": {"a": []}, "@graph": 3}]) + meta("date", "2021-03-15"),
        meta("article:modified_time", "2022-01-01") + meta("article:published_time", "2021-03-15T00:30:00+02:00"),
        meta("article:published_time", "2021-02-30") + "<time datetime=2021-03-15>Monday</time>",
        meta("article:published_time", "2099-01-01") + meta("DC.Date", "Mon, 15 Mar 2021 10:00:00 GMT"),
        f"<h1>Fees</h1>{STORY}<span itemprop=datePublished content=2021-03-15></span>",
        "<h1>Fees</h1><p>Updated 1 May 2022</p><p>By the Registry, March 15th, 2021</p>",
        "<p>15. März 2021</p><h1>Gebühren</h1>",
        "<h1>Fees</h1><p>&copy; 1999, 2020. 15&nbsp;March&nbsp;2021",
        "<h1>Tasas</h1><p>15 de marzo de 2021",
        "<h1>学费</h1><p>发布时间：2021年3月15日",
        "<h1>Fees</h1><div class=comment><time>2021-04-01</time></div>" + STORY + "<time>2021-03-15</time>",
        f"<h1>Fees</h1>{STORY}<footer><p>This page was last edited on 15 March 2021, at 09:00.</footer>",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_a_stated_date_is_found(html, encoding):
    assert scova.extract(html).date == "2021-03-15"
    assert scova.extract(f"<meta charset={encoding}>{html}".encode(encoding)).date == "2021-03-15"


def entry(day):
    return f'<article><h2><a href="/{day}">Post {day}</a></h2><time datetime="2021-03-0{day}"></time></article>'


@pytest.mark.parametrize(
    "html",
    [
        "<h1>News</h1>" + entry(1),
        entry(1) + entry(2),
        "<h1>News</h1><ul><li>1 March 2021 <a href=/a>The library opens on Sundays</a></ul>",
        "<h1>Terms</h1><p>1 March 2021<p>2 June 2021<p>3 October 2021",
        "<h1>News</h1>" + linked(*({"headline": f"Post {n}", "datePublished": f"2021-03-0{n}"} for n in (1, 2))),
        linked({"@type": "CollectionPage"}) + meta("article:published_time", "2021-03-15"),
        "<h1>Fees</h1><aside><time>2021-03-15</time></aside>",
        "<h1>Fees</h1><table><tr><td>15 March 2021<td>200</table>",
        "<h1>Fees</h1><p>Short.</p><div class=footer>Last updated on March 15, 2021.</div>",
        f"<h1>Input</h1><p>As in <code>20210315</code> for March 15, 2021 <b>or</b>{STORY[3:]}",
        "<h1>Grants</h1><p>Deadline: 15 March 2021",
        "<h1>Open day</h1><time>2099-03-15</time>",
        f"<h1>History</h1>{STORY}<p>It opened on 15 March 2021.<footer>© 2021</footer>",
        meta("date", "1970-01-01") + meta("dc.date", "0001-01-01T00:00:00Z") + meta("pubdate", "soon"),
    ],
)
def test_no_date_is_invented(html):
    assert scova.extract(html).date is None


@pytest.mark.parametrize(("language", "day"), [("en-US", "2021-03-04"), ("en-GB", "2021-04-03"), ("it", "2021-04-03")])
def test_the_language_decides_between_day_and_month(language, day):
    assert scova.extract(f"<html lang={language}><h1>Fees</h1><p>03/04/2021").date == day


@given(
    st.dates(date(1971, 1, 1), date(2024, 12, 31)), st.sampled_from(["%Y/%m/%d", "%d.%m.%Y", "%b %d, %Y", "%d %B %Y"])
)
def test_any_day_is_read_back(day, form):
    assert scova.extract(f"<h1>Fees</h1><p>Posted {day.strftime(form)} by us").date == day.isoformat()


def test_linked_data_gives_the_other_facts_before_or_after_the_text_is_read():
    article = {
        "headline": "Fees",
        "author": {"@id": "#r"},
        "description": "Costs &amp; help",
        "articleSection": ["Money"],
    }
    page = scova.extract(linked({"@graph": [article, {"@type": "Person", "@id": "#r", "name": "Registry"}]}) + STORY)
    assert page.text.startswith("The library")
    assert (page.title, page.author, page.description, page.categories) == (
        "Fees",
        "Registry",
        "Costs & help",
        ["Money"],
    )


def test_links_give_the_author_and_categories_of_a_post_but_not_of_its_sidebar():
    page = scova.extract(
        """<h1>Fees</h1><time>2021-03-15</time> <a href=/author/registry/>By Registry</a>
        <div><h2>Details <a href=?edit>edit</a></h2><a rel=tag href=/category/money/>Money</a>
        <a rel=tag href=/tag/euro/>euro</a></div><div id=sidebar><a href=/category/sport/>Sport</a></div>"""
    )
    assert (page.author, page.categories) == ("Registry", ["Money"])


def test_the_guides_example_runs():
    guide = (Path(__file__).parents[2] / "docs/facts.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1], {})
