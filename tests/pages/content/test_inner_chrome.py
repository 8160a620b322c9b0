"""Does the chrome inside an article go, and does what only looks like it stay?"""

import json
import random

import pytest
from support.portal import indexed, parsed
from support.teahouse import articles, framed, page, prose

import scova
from scova.pages.content.classify import classify
from scova.pages.content.templates.template import Template, learn
from scova.pages.extract import describe

COMMENT_FORM = """<div id="respond"><h3>Leave a Reply <a href="#respond">Cancel reply</a></h3>
<form action="/post" id="commentform"><p>Your email address will not be published.</p>
<p><label>Comment</label><textarea></textarea></p><p><label>Name</label><input></p></form></div>"""
NEWSLETTER = """<div><h3>Rundbrief</h3><p>Jeden Monat Neues vom Tee.</p>
<form action="/abo"><label>Ihre Adresse</label><input><button>Bestellen</button></form></div>"""
CODE = "boil water\npour it"


def alone(inside):
    """What is kept of some markup between two paragraphs, on a page with no site."""
    text = scova.extract(page("main", "Tea", f"<p>{prose(1)}</p>{inside}<p>{prose(2)}</p>")).text
    return text.removeprefix(f"Tea\n{prose(1)}\n").removesuffix(prose(2)).strip()


def gutter_table(numbers, code=CODE, rows=1):
    return (
        "<table>" + f"<tr><td><pre><code>{numbers}</code></pre></td><td><pre>{code}</pre></td></tr>" * rows + "</table>"
    )


@pytest.mark.parametrize(
    ("inside", "kept"),
    [
        (COMMENT_FORM, ""),
        (f"<h2>Comments</h2>{COMMENT_FORM}", ""),
        (f"<h2>Comments</h2><ol><li><p>Lovely</p></ol>{COMMENT_FORM}", "Comments\nLovely"),
        ('<h2>Details<span>[<a href="/w?title=Tea&action=edit&section=1">bearbeiten</a>]</span></h2>', "Details"),
        ('<h2>Details [<a href="?veaction=edit">edit</a> | <a href="?action=edit">source</a>]</h2>', "Details"),
        ('<p><a href="https://forge.example/tea/edit/main/tea.md">Améliorer cette page</a></p>', ""),
        ('<p><a href="/edit/7">Edit this page</a></p>', ""),
        ('<p>Lovely</p><div><a href="/tea?replytocom=5#respond">Reply</a></div>', "Lovely"),
        ('<p>Pass on: <a href="//s.example/share?u=http%3A">Toot</a> <a href="mailto:?body=x">Mail</a></p>', ""),
        ('<div><h3>Teilen</h3><ul><li><a href="?share=mail">Mail</a><li><a href="#">Print</a></ul></div>', ""),
        ('<div><b>Share</b> <a href="//s.example/sharer.php?u=https://t"><img src="s.png"></a></div>', ""),
        ('<nav><h2>More</h2><a rel="prev" href="/a"><p>Previous post</p><p>Assam</p></a></nav>', ""),
        ('<p>Posted on <time>3 May 2024</time> by <a rel="author" href="/p">Press</a></p>', "3 May 2024 Press"),
        ('<p>Posted on May 3, 2024 by <a href="/authors/p/">Press</a></p>', "May 3, 2024 Press"),
        ('<p>Posted</p><div><time>3 May</time></div><p>by</p><p class="author-name">Press</p>', "3 May\nPress"),
        ('<p>Filed under: <a href="/tags/green/">green</a></p>', "green"),
        ('<div><a href="/c">Categories</a>: <ul><li><a href="/Category:Green">Green</a></ul></div>', "Green"),
        ('<div class="noprint">From Tea Wiki</div>', ""),
        ('<div class="printfooter">Retrieved from "<a href="/t">http://tea.example/w?title=Tea</a>"</div>', ""),
        (gutter_table("9\n10\n"), CODE),
        (gutter_table("1", "boil water"), "boil water"),
        (f'<pre class="line-numbers">1\n2</pre><pre>{CODE}</pre>', CODE),
        (f'<table><tr><td class="gutter"><div>1</div><div>2</div><td><pre>{CODE}</pre></table>', CODE),
        ('<pre><span class="linenos">1</span>boil water\n<span class="linenos">2</span>pour it</pre>', CODE),
        ('<pre><span style="user-select:none"> 1</span><span>boil water</span></pre>', "boil water"),
    ],
)
def test_one_page_tells_that_this_is_chrome(inside, kept):
    assert alone(inside) == kept


@pytest.mark.parametrize(
    ("inside", "kept"),
    [
        ("<form><label>Your question</label><textarea></textarea></form>", "Your question"),
        ('<p><a href="/w?title=Sencha&action=edit&redlink=1">Sencha</a></p>', "Sencha"),
        ('<p>You may <a href="?action=edit">edit</a> the list</p>', "You may edit the list"),
        ('<p><a href="https://docs.example/d/7/edit">Price list</a></p>', "Price list"),
        ('<h2><a href="/edit/menu.html">Edit</a></h2>', "Edit"),
        ('<p><a href="/out?url=https://tea.example">Tea Board</a></p>', "Tea Board"),
        ('<p>4 May 2024 <a href="mailto:?body=x">Mail</a></p>', "4 May 2024 Mail"),
        ("<p>Deadline: <time>3 May</time></p>", "Deadline: 3 May"),
        ("<p>We close on <time>3 May</time> and <time>4 May</time>.</p>", "We close on 3 May and 4 May."),
        ("<table><tr><th>Updated<td><time>3 May</time></table>", "Updated\n3 May"),
        ('<div class="noprint warning">Never boil it dry</div>', "Never boil it dry"),
        (f"<pre>1\n2\n3</pre><pre>{CODE}</pre>", f"1\n2\n3\n{CODE}"),
        (gutter_table("10\n20\n40"), f"10\n20\n40\n{CODE}"),
        (gutter_table("404", "gone", rows=2), "404\ngone\n404\ngone"),
        ('<pre class="line-numbers">42</pre>', "42"),
        ('<pre><span class="mi">1</span> cup\n<span class="mi">2</span> pots</pre>', "1 cup\n2 pots"),
    ],
)
def test_what_only_looks_like_it_stays(inside, kept):
    assert alone(inside) == kept


def test_skip_links_under_the_heading_go_and_links_to_sections_stay():
    skip = '<a class="jump-link" href="#menu">Jump to menu</a> <a class="skip-link" href="#q">Jump to search</a>'
    html = page("main", "Tea", f'<div>{skip}</div><p><a href="#pots">Pots</a></p><p>{prose(1)}</p>')
    assert scova.extract(html).text == f"Tea\nPots\n{prose(1)}"


def test_a_page_is_judged_alike_whatever_pages_lie_beside_it():
    pieces = [
        COMMENT_FORM,
        "<form></form>",
        "<h1>Tea</h1>",
        "<h2>Pots</h2>",
        "<p>by</p>",
        "<time>3 May</time>",
        "<time></time>",
    ]
    pieces += [
        '<a href="?share=x"></a>',
        '<a rel="tag" href="/t">green</a>',
        '<a href="?do=edit">edit</a>',
        "<title>Tea</title>",
    ]
    pieces += [
        '<pre class="lineno">1</pre>',
        f"<pre>{CODE}</pre>",
        '<span class="ln">1</span>',
        f"<p>{prose(1)}</p>",
        "<div>",
    ]
    rng = random.Random(0)
    htmls = ["".join(rng.choices(pieces, k=rng.randrange(5))) for _ in range(300)]
    pages = parsed(htmls)
    verdicts = classify(pages, [None] * len(htmls))
    for number, html in enumerate(htmls):
        assert describe(pages, verdicts, number).text == scova.extract(html).text, html


def test_the_owner_can_keep_it():
    html = page("main", "Tea", f"<p>{prose(1)}</p><p id='by'>Posted on <time>3 May</time></p>{COMMENT_FORM}")
    text = scova.extract(html, keep=["form", "#by"]).text
    assert "Posted on 3 May" in text
    assert "email address" in text


@framed
def test_a_recurring_form_goes_with_its_box_and_a_recurring_warning_stays(frame):
    found = indexed(articles(frame, 20, lambda n: f"<p>Never boil it dry.</p>{NEWSLETTER}<p>{prose(n + 99)}</p>"))
    for number, one in enumerate(found):
        assert one.text.endswith(f"Never boil it dry.\n{prose(number + 99)}")


def test_a_form_that_one_page_has_is_its_content_even_in_several_versions():
    versions = [page("main", "Rundbrief bestellen", f"<p>{prose(n)}</p>{NEWSLETTER}") for n in range(4)]
    assert all("Ihre Adresse" in one.text for one in indexed(versions + articles("main", 12))[:4])


def test_a_form_around_the_whole_page_is_no_chrome():
    body = f"<p>Never boil it dry. {prose(0, 9)}</p><input name='comment'><textarea></textarea>"
    pages = [
        f"<title>Tea {n}</title><form id='comments'><p>{prose(n + 1)}</p>{body}<p>{prose(n + 50)}</p></form>"
        for n in range(20)
    ]
    assert all("Never boil it dry." in one.text for one in indexed(pages))


def german(number):
    byline = f'<p>Veröffentlicht am <time>{number + 1}. Mai</time> von <a rel="author" href="/p">Presse</a></p>'
    closing = "<p>Anmeldeschluss <time>3. Juni</time></p>" * (number < 2)
    return page("main", f"Tee {number}", f"<div>Aus dem Teahouse</div>{byline}<p>{prose(number)}</p>{closing}")


def test_a_site_teaches_its_labels_in_any_language():
    for number, one in enumerate(indexed([german(number) for number in range(20)])):
        closing = "\nAnmeldeschluss 3. Juni" * (number < 2)
        assert one.text == f"Tee {number}\n{number + 1}. Mai Presse\n{prose(number)}{closing}"


def test_a_stored_template_applies_its_labels_to_its_own_pages_alone():
    stored = json.dumps(learn(parsed([german(number) for number in range(20)])).to_json())
    pages = parsed([german(30), german(31)])
    verdicts = classify(pages, [Template.from_json(json.loads(stored)), learn(parsed(articles("main", 20)))])
    assert ["Veröffentlicht" in describe(pages, verdicts, number).text for number in (0, 1)] == [False, True]


def test_a_search_finds_comments_and_code_but_not_the_chrome_around_them(tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    extra = '<pre><span class="ln">1</span>kettle on</pre><p class="comment">Splendid, thanks.</p>' + COMMENT_FORM
    heading = '<h2 id="more">Details<span>[<a href="?action=edit">edit</a>]</span></h2>'
    byline = '<p><span>Published <time>May 3, 2021</time></span><span>By <a rel="author" href="p">Press</a></span></p>'
    for number, html in enumerate(articles("main", 4, lambda n: byline + heading + extra)):
        (site / f"{number}.html").write_text(html)
    with scova.Index(tmp_path / "index") as index:
        index.crawl(site)
        for query in ("leave", '"email address"', "edit", "published"):
            assert index.search(query, exact=True).total == 0, query
        for query in ("splendid", "kettle", "details", "2021", "press", "leave in:all"):
            assert index.search(query, exact=True).total == 4, query
        for query in ("splendid", "details", "press"):
            snippet = index.search(query).hits[0].snippet
            assert not any(word in snippet for word in ("Leave", "edit", "Published")), snippet
