"""Does a program get a page's content, as Markdown, and only what its owner lets be quoted?"""

import json
from dataclasses import replace

import pytest
from support.documents import pdf
from support.http import Server, links
from support.site import BASE_URL

import scova
from scova.markdown.finding import LivePage

MENU = "<nav><a href=/>Home</a> <a href=/a.html>Teas</a> <a href=/b.html>Shop</a></nav>"
FOOTER = "<footer><a href=/imprint.html>Imprint</a> All rights reserved</footer>"
MARKUP = {
    "inline": (
        "<p>Use <b>fresh</b>&nbsp;<i>cold</i><i> water</i>, <code>a_b*</code>, snake_case and 10<sup>3</sup>.",
        "Use **fresh** *cold* *water*, `a_b*`, snake_case and 10^3.",
    ),
    "text": ("<p># no &lt;b&gt;tag&lt;/b&gt; [or](link)\x1b[31m", "\\# no \\<b>tag\\</b> \\[or\\](link)\\[31m"),
    "lists": ("<ol start=3><li>Boil<ul><li>slowly</ul><li>Pour</ol>", "3. Boil\n   - slowly\n4. Pour"),
    "code": (
        '<div class="highlight-python"><div><pre><span>if</span> x:\n    y = "```"</pre></div></div>',
        '````python\nif x:\n    y = "```"\n````',
    ),
    "code-lines": ("<pre><code><div>a</div><div>  b<br></div></code></pre>", "```\na\n  b\n```"),
    "table": (
        "<table><caption>Heat</caption><tr><th>Tea<th colspan=2>Water<tr><td rowspan=2>Green<td><b>a|b</b><td>75"
        "<tr><td data-nosnippet>secret<td>80</table>",
        "Heat\n\n| Tea | Water | |\n| --- | --- | --- |\n| Green | **a\\|b** | 75 |\n| Green | | 80 |",
    ),
    "layout": (
        "<table><tr><td><h2>Left</h2>one<td>two<tr><td>three<td>four</table>",
        "## Left\n\none\n\ntwo\n\nthree\n\nfour",
    ),
    "links": (
        '<p>See <a href="../x y.html#z">this</a>, <a href="javascript:run()">that</a>, <code><a href=/c>c</a></code> '
        'and <img src=pot.png alt="a pot"><img src=dot.gif>.',
        f"See [this]({BASE_URL}x%20y.html#z), that, [`c`]({BASE_URL}c) and ![a pot]({BASE_URL}pot.png).",
    ),
    "terms": ("<dl><dt>Gaiwan<dd>A lidded bowl.</dl>", "**Gaiwan**\n\nA lidded bowl."),
    "unquotable": (
        "<p>It costs <span data-nosnippet>nine <a href=/pay>euros</a></span> today.<img data-nosnippet alt=bill src=b>"
        "<div data-nosnippet><h2 id=s>Secret</h2><img alt=key src=k></div><p>Ask us.",
        "It costs today.\n\nAsk us.",
    ),
    "ignored": (
        "<p>One <span data-scova-ignore>two</span> three <!--htdig_noindex-->four<!--/htdig_noindex--> five",
        "One three five",
    ),
}
GUIDE = """<h1>Brewing<a href="#top">¶</a></h1><p>Begin here.
<section id="wäter"><h2>Water</h2><p>Soft is best.<h3 id=heat>Heat</h3><p>Not scalding.</section>
<h2 id=tools>Tools</h2><dl><dt id=urn>Urn<dd>A large samovar.<dt id=pot>Pot<dd>A small one.</dl>"""


def page(name, content):
    return f"<!doctype html><html lang=en><title>{name}</title>{MENU}<main>{content}</main>{FOOTER}"


@pytest.fixture(scope="module")
def index(module_site):
    for name, (content, _) in MARKUP.items():
        module_site.page(f"/{name}", page(name, f"<div data-scova-keep>{content}</div>"))
    module_site.page("/guide/index.html", page("Brewing", GUIDE))
    module_site.page("/care.pdf", pdf([["# Rinse the urn."], ["Dry it."]]))
    module_site.page("/prices.csv", "Tea,Price\nGreen,4\n")
    module_site.page("/notes.md", "# Notes\n\n- one\n- two\n")
    module_site.page("/tool.exe", b"MZ")
    return module_site.crawl()


@pytest.mark.parametrize("name", MARKUP)
def test_markup_becomes_markdown(index, name):
    assert index.read(f"{BASE_URL}{name}.html").markdown.replace("|  |", "| |") == MARKUP[name][1]


def test_a_page_comes_by_section_and_without_its_chrome(index):
    content = index.read(f"{BASE_URL}guide")
    assert (content.title, content.language, content.nosnippet) == ("Brewing", "en", False)
    assert [(it.level, it.heading, it.url.removeprefix(content.url), it.markdown) for it in content.sections] == [
        (1, "Brewing", "", "# Brewing\n\nBegin here."),
        (2, "Water", "#w%C3%A4ter", "## Water\n\nSoft is best."),
        (3, "Heat", "#heat", "### Heat\n\nNot scalding."),
        (2, "Tools", "#tools", "## Tools"),
        (7, "Urn", "#urn", "**Urn**\n\nA large samovar."),
        (7, "Pot", "#pot", "**Pot**\n\nA small one."),
    ]


@pytest.mark.parametrize(
    ("query", "headings"), [("soft", ["Water", "Heat"]), ("scalding", ["Heat"]), ("samovar", ["Urn"])]
)
def test_the_section_url_of_a_hit_gives_that_section(index, query, headings):
    url = index.search(query).hits[0].section_url
    for typed in (url, f"{url}:~:text={query}"):
        assert [it.heading for it in index.read(typed).sections] == headings


def test_a_fragment_that_is_unknown_or_unquotable_gives_the_whole_page(index):
    url = f"{BASE_URL}unquotable.html"
    assert index.read(f"{url}#s") == index.read(f"{url}#nothing") == index.read(url)
    assert index.read(url).nosnippet


def test_documents_are_read_too(index):
    pages = index.read(f"{BASE_URL}care.pdf").sections
    assert [(it.url[-7:], it.markdown) for it in pages] == [("#page=1", "\\# Rinse the urn."), ("#page=2", "Dry it.")]
    assert index.read(f"{BASE_URL}prices.csv").markdown == "| Tea | Price |\n| --- | --- |\n| Green | 4 |"
    assert index.read(f"{BASE_URL}notes.md").markdown == "# Notes\n\n- one\n- two"


@pytest.mark.parametrize(
    "url", [f"{BASE_URL}missing.html", f"{BASE_URL}tool.exe", "", "guide", "http://", "x://\ud800"]
)
def test_what_is_no_page_gives_none(index, url):
    assert index.read(url) is None


def test_the_command_prints_markdown_or_json(index, module_site):
    assert module_site.run("read", f"{BASE_URL}guide/#heat").stdout == "### Heat\n\nNot scalding.\n"
    printed = json.loads(module_site.run("read", "--json", f"{BASE_URL}notes.md").stdout)
    assert printed == index.read(f"{BASE_URL}notes.md").to_json()
    missing = module_site.run("read", f"{BASE_URL}missing")
    assert (missing.returncode, "is not a page of this index" in missing.stderr) == (2, True)


def test_nosnippet_is_obeyed_in_all_its_forms(tmp_path):
    text = "Oolong is rolled tightly"
    forms = [
        ("<meta name=robots content=NOSNIPPET>", None, ""),
        ("<meta name=scova content='max-snippet: 0'>", None, ""),
        ("<meta name=campusbot content=nosnippet>", None, ""),
        ("<body data-nosnippet>", None, ""),
        ("", "nosnippet", ""),
        ("", "campusbot: max-snippet:0", ""),
        ("<meta name=robots content=max-snippet:12>", None, "Oolong is"),
        ("<meta name=robots content=max-snippet:50>", "max-snippet:6", "Oolong"),
        ("<meta name=robots content=max-snippet:-1>", "otherbot: nosnippet", text),
    ]
    with Server() as site:
        site.page("/", links(*(f"/{number}" for number in range(len(forms))), "/old"))
        site.redirect("/old", "/0")
        for number, (head, header, _) in enumerate(forms):
            html = f"<title>Tea {number}</title>{head}<p data-scova-keep>{text}"
            site.page(f"/{number}", html, {"X-Robots-Tag": header} if header else {})
        index = scova.Index(tmp_path / "index")
        index.crawl(site.url(), user_agent="CampusBot/1.0")
    read = [index.read(site.url(f"/{number}")) for number in range(len(forms))]
    assert [(it.markdown, it.nosnippet) for it in read] == [(shown, shown != text) for _, _, shown in forms]
    assert index.read(site.url("/old")) == read[0]
    assert read[0].title == "Tea 0"


def test_a_ban_in_the_published_version_holds_while_a_later_one_is_stored(site, monkeypatch):
    site.page(
        "/pay.html", page("Pay", "<p>Nine euros.").replace("<title>", "<meta name=robots content=nosnippet><title>")
    )
    index, stored = site.crawl(), LivePage.stored
    monkeypatch.setattr(LivePage, "stored", lambda *arguments: replace(stored(*arguments), nosnippet=False))
    assert index.read(f"{BASE_URL}pay.html").markdown == ""
