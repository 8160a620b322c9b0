"""Do the examples and audit recipes of docs/structure.md and docs/scheme.md work, and is anything left out?"""

import dataclasses
import os
import re
import shlex
import subprocess

import pytest
from support.manual import DOCS
from support.site import BASE_URL, paths, run_scova, scova_command, system_program

from scova.query.css import PSEUDO_CLASSES
from scova.scheme.interpreter import FORMS
from scova.scheme.run import PROCEDURES
from scova.scheme.runtime import Limits

STRUCTURE, SCHEME = ((DOCS / name).read_text("utf-8") for name in ("structure.md", "scheme.md"))
SOUND = '<meta name="Description" content="Our shop">'
PAGES = {
    "green": f"""<html lang="en"><title>Green tea</title>{SOUND}<nav><a href="prices.html">Prices</a></nav>
        <h1>Green tea</h1><h2>Steaming</h2><p>Run <code>import os</code> first.</p><h2 id="matcha">Matcha</h2>
        <p>This tea is whisked into hot water. <img src="whisk.jpg"></p>""",
    "prices": f"""<html lang="en"><title>Prices</title>{SOUND}<h1 id="top">Prices</h1><div class="box warning">
        <table><tr><td>Sencha<td>price 9<tr><td>Organic sencha<td>price 12</table></div>
        <h1 id="top">Shipping</h1><h3>Delivery</h3><a href="green.html"><img src="leaf.png" alt="Green"></a>""",
    "old": """<title>Prices</title><center>Our old tea shop has moved to another street.</center>
        <a href="http://old.example/">click here</a> <a href="green.html" onclick="go()"></a>""",
    "blank": f'<html lang="en"><title> </title>{SOUND}<h1>Nothing yet</h1>',
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def rows(page, heading):
    section = page.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return [line.strip("| ").split(" | ") for line in section.splitlines() if line.startswith("| ")][1:]


@pytest.fixture(scope="module")
def index(module_site):
    for name, html in PAGES.items():
        module_site.page(name, html)
    return module_site.crawl()


def test_the_search_box_examples(index):
    found = [index.search(typed.strip("`")) for typed, _ in rows(STRUCTURE, "Find text in an element")]
    assert not any(results.relaxed for results in found)
    assert [sorted(path[1:-5] for path in paths(results)) for results in found] == [
        *(["green"], ["green"], ["prices"], ["prices"], ["old", "prices"], ["old"]),
    ]


def test_each_audit_recipe_finds_the_one_fault_planted_for_it(index):
    found = {
        goal: [(match.url.removeprefix(BASE_URL), match.tag) for match in index.select(selector.strip("`")).matches]
        for goal, selector in rows(STRUCTURE, "Audit a site")
    }
    assert found == {
        "Images with no alternative text": [("green.html", "img")],
        "Pages with no language": [("old.html", "html")],
        "Pages with no title, or an empty one": [("blank.html", "html")],
        "Pages with no description": [("old.html", "html")],
        "Pages with no `h1`": [("old.html", "html")],
        "A heading level skipped among siblings": [("prices.html", "h3")],
        "Links with nothing to read": [("old.html", "a")],
        'Links that say "click here"': [("old.html", "a")],
        "Addresses without TLS": [("old.html", "a")],
        "Tables with no header cell": [("prices.html", "table")],
        "Tables inside a warning box": [("prices.html", "table")],
        "Obsolete elements": [("old.html", "center")],
        "Inline event handlers": [("old.html", "a")],
    }


@pytest.mark.parametrize("program", blocks(SCHEME, "scheme"), ids=lambda program: program[:30])
def test_a_program_prints_what_the_page_shows(index, program):
    assert index.scheme(program).output.splitlines() == re.findall(r"^;; (.*)", program, re.MULTILINE) != []


@pytest.mark.parametrize("session", blocks(STRUCTURE + SCHEME, "console"), ids=lambda session: session[:30])
def test_a_command_prints_what_the_page_shows(index, session):
    lines = session.splitlines()
    script = [f'scova() {{ {shlex.join(scova_command())} "$@"; }}', *(it[2:] for it in lines if it.startswith("$ "))]
    finished = subprocess.run(
        [system_program("sh"), "-c", "\n".join(script)],
        env=os.environ | {"SCOVA_INDEX": str(index.folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert finished.stdout.splitlines() == [line for line in lines if not line.startswith("$ ")]


@pytest.mark.parametrize("source", blocks(STRUCTURE + SCHEME, "python"), ids=lambda source: source[:30])
def test_a_python_example_holds(index, source):
    assert "assert" in source
    exec(source, {"index": index})


@pytest.mark.parametrize(("command", "page"), [("select", STRUCTURE), ("scheme", SCHEME)], ids=["select", "scheme"])
def test_every_option_is_described(command, page):
    options = set(re.findall(r"--[a-z]+", run_scova(command, "--help").stdout)) - {"--help"}
    assert len(options) >= 4
    assert [option for option in options if option not in page] == []


def test_every_name_and_limit_is_described():
    assert [name for name in PSEUDO_CLASSES if f"`:{name}" not in STRUCTURE] == []
    described = set(re.findall(r"`\(?([^\s`]+)[` ]", SCHEME.replace("` `", "`, `")))
    by_family = re.compile(r"c[ad]+r|(string|char)-ci.*")
    assert [name for name in {*PROCEDURES, *FORMS.by_name} - described if not by_family.fullmatch(name)] == []
    assert [row[:2] for row in rows(SCHEME, "Limits")] == [
        [f"`{name}`", f"{default:,.0f}"] for name, default in dataclasses.asdict(Limits()).items()
    ]
