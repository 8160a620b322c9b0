"""Do the guide's recipes put the widget in place of each theme's search, on sites that the real generators make?"""

import mimetypes
import re
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import pytest
from playwright.sync_api import expect
from support.browser import serious_findings
from support.http import Reply, Server
from support.manual import DOCS
from support.served import Served
from support.site import system_program

import scova

TEXT = "A gaiwan is a bowl with a lid."
HUGO_LAYOUT = """<!doctype html><html lang=en><head><meta name=viewport content="width=device-width">
<title>{{ .Title }}</title>{{ partial "scova.html" . }}</head><body><header><a href="/brewing/">Brewing</a>%s</header>
<main><h1>{{ .Title }}</h1>{{ .Content }}</main><footer>Tea house</footer></body></html>"""


def recipe(generator, server):
    """The files of its section, each by the last name that the text before its block gives."""
    guide = (DOCS / "widget-recipes.md").read_text("utf-8").replace("https://search.example.org/", server.url)
    section = guide.split(f"\n## {generator}\n")[1].split("\n## ")[0]
    blocks = re.findall(r"(.*?)```\w+\n(.*?)```", section, re.S)
    return {re.findall(r"`([\w/.-]+\.\w+)`", text)[-1]: code for text, code in blocks}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def sphinx(theme, server, url):
    files = recipe("Sphinx", server)
    files["conf.py"] += f"project = 'Tea house'\nhtml_theme = {theme!r}"
    files |= {"index.rst": "Home\n====\n\n.. toctree::\n\n   brewing", "brewing.rst": f"Brewing\n=======\n\n{TEXT}"}
    return files, [sys.executable, "-m", "sphinx", "-q", ".", "public"]


def mkdocs(theme, server, url):
    files = recipe("MkDocs", server)
    offline = "  font: false\n  highlightjs: false\n  features: [navigation.instant]\n"
    files["mkdocs.yml"] = files["mkdocs.yml"].replace("material", theme) + f"{offline}site_name: Tea\nsite_url: {url}"
    files |= {"docs/index.md": "# Home\n\n[Brewing](brewing.md)", "docs/brewing.md": f"# Brewing\n\n{TEXT}"}
    return files, [sys.executable, "-m", "mkdocs", "build", "-q", "-d", "public"]


def hugo(box, server, url):
    files = recipe("Hugo", server) | {"config.toml": f"baseURL = '{url}'\ntitle = 'Home'"}
    files |= {f"layouts/_default/{kind}.html": HUGO_LAYOUT % box for kind in ("single", "list")}
    return files | {"content/brewing.md": f"---\ntitle: Brewing\n---\n{TEXT}"}, [system_program("hugo"), "--quiet"]


def file_in(root, request):
    file = root / request.target.partition("?")[0].lstrip("/")
    file = file / "index.html" if file.is_dir() else file
    return Reply(200, file.read_bytes(), mimetypes.guess_type(file)[0]) if file.is_file() else Reply(404)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """Generates a site, serves and crawls it, and gives its address."""
    index = scova.Index(tmp_path_factory.mktemp("recipes") / "index")

    @contextmanager
    def publish(generator, theme):
        root = tmp_path_factory.mktemp("site")
        with Server() as site:
            files, command = generator(theme, server, site.url())
            write(root, files)
            subprocess.run(command, cwd=root, check=True)
            site.fallback = partial(file_in, root / "public")
            index.crawl(site.url(), render="never")
            yield site.url()

    with Served(index.folder) as server:
        yield publish


def check_takeover(page, url, box, phone_steps, keys=("Control+k",)):
    """`box` is the theme's own on a wide screen, and `phone_steps` are what is tapped to reach it on a narrow one."""
    dialog = page.locator("scova-search dialog")

    def search():
        expect(dialog.get_by_role("textbox")).to_be_focused()
        page.keyboard.type("gaiwan")
        expect(dialog.locator(".hit").first).to_contain_text("bowl with a lid")
        # Another dialog, or a backdrop, would be over the hit.
        dialog.locator(".hit").first.click(trial=True)

    page.goto(url)
    for key in keys:
        page.keyboard.press(key)
        search()
        page.keyboard.press("ArrowDown")
        page.keyboard.press("n")  # the next page, in several themes
        expect(dialog.get_by_role("textbox")).to_have_value("gaiwann")
        page.keyboard.press("Escape")
        expect(page.locator("dialog[open], .modal.show, #__search:checked")).to_have_count(0)
        assert page.url == url
    page.locator(box).locator("visible=true").first.click()
    search()
    assert serious_findings(page, "scova-search") == []
    dialog.locator(".hit").first.press("Enter")
    expect(page).to_have_url(re.compile("brewing"))
    page.wait_for_load_state()
    page.set_viewport_size({"width": 390, "height": 700})
    for step in phone_steps:
        page.locator(step).locator("visible=true").first.click()
    search()


@pytest.mark.parametrize(
    ("generator", "theme", "box", "phone_steps"),
    [
        (sphinx, "alabaster", "[name=q]", ["[name=q]"]),
        (sphinx, "furo", "[name=q]", [".nav-overlay-icon", "[name=q]"]),
        (sphinx, "pydata_sphinx_theme", ".search-button-field", [".search-button__button"]),
        (sphinx, "sphinx_rtd_theme", "[name=q]", ["[data-toggle=wy-nav-top]", "[name=q]"]),
        (mkdocs, "material", "[name=query]", [".md-header__button[for=__search]"]),
        (mkdocs, "mkdocs", "a:has(.fa-search)", [".navbar-toggler", "a:has(.fa-search)"]),
        (mkdocs, "readthedocs", "[name=q]", ["[data-toggle=wy-nav-top]", "[name=q]"]),
    ],
    ids=lambda it: it if isinstance(it, str) and it.isidentifier() else "",
)
def test_the_themes_box_and_keys_open_the_widget(published, page, generator, theme, box, phone_steps):
    with published(generator, theme) as url:
        check_takeover(page, url, box, phone_steps, ["Control+k", "/"])
        expect(page.locator(".opener")).to_have_count(0)
        if theme == "material":  # Its links replace the page's parts, and load no new page.
            page.keyboard.press("Escape")
            page.set_viewport_size({"width": 1280, "height": 700})
            page.locator(".md-header .md-logo").click()
            expect(page.locator("h1")).to_have_text("Home")
            page.keyboard.press("s")
            expect(page.locator("dialog[open]")).to_have_count(1)


@pytest.mark.parametrize(
    ("form", "box"), [("<form role=search><input name=q></form>", "[name=q]"), ("", ".opener")], ids=["box", "no box"]
)
def test_hugo_has_a_results_page_too(published, page, form, box):
    with published(hugo, form) as url:
        check_takeover(page, url, box, [box])
        page.keyboard.press("Enter")
        expect(page).to_have_url(f"{url}find/?q=gaiwan")
        expect(page.locator("main .hit")).to_contain_text(["Brewing"])
