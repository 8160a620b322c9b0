"""What do `scova.extract` and `scova extract` give for one page?"""

import json
import re
import shlex
from pathlib import Path

import pytest
from support.manual import DOCS
from support.portal import portal
from support.site import run_scova

import scova

GUIDE = (DOCS / "content.md").read_text("utf-8")
STORY = [
    "Green tea is steamed or pan-fired soon after picking, which stops the leaves from turning brown.",
    "Use water at about eighty degrees, as the brewing guide explains, and pour it off after two minutes.",
    "The same leaves give three infusions, and many people find the second one the sweetest of them all.",
]


def article(menu_items):
    menu = "".join(f'<li><a href="/c/{number}">Category {number}</a>' for number in range(menu_items))
    story = [f"<p>{text}</p>".replace("brewing guide", '<a href="/brew">brewing guide</a>') for text in STORY]
    return f"""<title>Green tea</title><script>var hidden = 1</script><style>p {{ color: red }}</style>
        <header><nav><ul>{menu}</ul></nav></header><div class="layout">
        <article><h1>Green tea</h1>{story[0]}<pre>brew(leaves, 80)</pre><!-- remark -->{story[1]}
        <table><tr><th>Kind<th>Minutes<tr><td>Sencha<td>1</table><dl><dt>Matcha<dd>A powder.</dl>{story[2]}</article>
        <aside><h3>Popular</h3><ul>{menu}</ul></aside></div><footer>© 2024 Teahouse</footer>"""


@pytest.mark.parametrize("menu_items", [3, 60], ids=["short page", "long page"])
def test_an_article_keeps_its_prose_code_table_and_definitions(menu_items):
    page = scova.extract(article(menu_items))
    middle = ["Kind", "Minutes", "Sencha", "1", "Matcha", "A powder."]
    assert page.text.splitlines() == ["Green tea", STORY[0], "brew(leaves, 80)", STORY[1], *middle, STORY[2]]
    assert page.title == "Green tea"


def test_a_long_chinese_page_keeps_its_story():
    _, html = portal(3, "classes", paragraphs=(4, 4))["/news/2.html"]
    channels = "".join(f'<li><a href="/{number}">第{number}频道</a>' for number in range(80))
    text = scova.extract(html.replace('<div class="wrap">', f'<ul>{channels}</ul><div class="wrap">')).text
    assert text.count("。") == html.count("。")
    assert not any(word in text for word in ("频道", "姚明", "莎娃"))


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("", ""),
        ("<p>green tea</p>", "green tea"),
        ("<p>tea</p><div>┊</div><div>-></div>", "tea\n->"),
        ('<meta charset="gbk"><p>绿茶</p>'.encode("gbk"), "绿茶"),
        ("\ufeff<p>città\r\n</p>".encode(), "città"),
        ("<svg><title>Cup</title></svg><p>tea", "Cup\ntea"),
    ],
)
def test_small_and_odd_input(html, text):
    assert scova.extract(html).text == text


def test_a_page_of_nothing_but_links_is_not_emptied():
    assert "Tea 7" in scova.extract("".join(f'<li><a href="/{n}">Tea {n}</a>' for n in range(200))).text


def test_command_explains_an_indexed_url(site):
    for path, (_, html) in portal(4, "classes").items():
        site.page(path, html)
    site.crawl()
    url = "https://site.test/news/2.html"
    explained = site.run("extract", "--explain", url).stdout
    assert re.search(r"^chrome: .*\n(  - .*\n)*  - .*姚明", explained, re.MULTILINE)
    assert re.search(r"^content, prose: .*\n  \+ .*。", explained, re.MULTILINE)
    assert re.search(r"\(cut from: .*_飞鹰体育\)", explained)
    assert json.loads(site.run("extract", "--json", url).stdout)["text"] == site.index.extract(url).text
    missing = site.run("extract", "https://site.test/none.html")
    assert (missing.returncode, "none.html is not a page" in missing.stderr) == (2, True)


def test_command_reads_stdin_and_documents_and_disarms_escape_codes(tmp_path):
    assert run_scova("extract", "-", input="<p>tea\x9b[31m</p>").stdout.count("\x9b") == 0
    (tmp_path / "tè verde.md").write_text("# Tea\n\nIs *green*.")
    assert run_scova("extract", tmp_path / "tè verde.md").stdout == "Tea\nIs green.\n"
    missing = run_scova("extract", tmp_path / "none.html")
    assert (missing.returncode, "none.html" in missing.stderr) == (2, True)


def test_the_guides_examples_print_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tea.html").write_text(re.search(r"```html\n(.*?)```", GUIDE, re.DOTALL)[1], "utf-8")
    examples = re.findall(r"^\$ scova (extract .*)\n((?:[^$`].*\n)*)", GUIDE, re.MULTILINE)
    assert len(examples) >= 3
    for command, shown in examples:
        assert run_scova(*shlex.split(command)).stdout == shown
    exec(re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1], {})


def test_the_guide_names_every_option():
    options = set(re.findall(r"--[a-z]+", run_scova("extract", "--help").stdout)) - {"--help"}
    assert len(options) >= 5
    assert [option for option in options if option not in GUIDE] == []


@pytest.mark.parametrize(("definition", "zone"), [("", "LINK_LIST"), ("<dd>A kind of tea.", "PROSE")])
def test_linked_terms_are_a_link_list_only_without_definitions(definition, zone):
    terms = "".join(f'<dt><a href="#{number}">Kind {number}</a>{definition}' for number in range(6))
    blocks = scova.extract(f"<main><h1>Tea</h1><dl>{terms}</dl><p>{STORY[0]}</main>").blocks
    assert [block.zone.name for block in blocks if "Kind" in block.text] == [zone] * 6
