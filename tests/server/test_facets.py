"""How do names, the owner's fields and a scope show on the search page, in the API and in the widget?"""

import pytest
from playwright.sync_api import expect
from support.browser import serious_findings
from support.http import Server
from support.served import Served

LISTING = ".:\n-rw-r--r-- 1 ftp ftp 12 2023-10-17 18:56 kettle.iso\n"


@pytest.fixture(scope="module")
def served(module_site):
    site, parent = module_site, module_site.root.parent
    for number in range(12):
        version, word = ("v1", "boiler") if number < 9 else ("v2", "boilerplate")
        tags = f"<i>Room {number}</i> <i>R&amp;D &lt;{number % 2}&gt;</i>"
        site.page(f"/{version}/p{number}", f"<title>Page {number}</title><main><p>A kettle {word}. {tags}")
    index = site.crawl(field="room=i", name="Hand<book>")
    (parent / "private").mkdir()
    (parent / "private" / "pay.html").write_text("<p>kettle <b>Director</b> <i>Vault</i>")
    index.crawl(parent / "private", private=True, name="Payroll", field=["grade=b", "room=i"])
    (parent / "listing.txt").write_text(LISTING)
    index.crawl(parent / "listing.txt", base_url="ftp://files.test/pub/")
    with Served(index.folder, "--allow-origin", "*") as served:
        yield served


def test_every_value_is_reachable_and_narrows_to_its_count(served, page):
    page.goto(served.url + "?q=kettle")
    facets = page.locator(".facets")
    expect(facets.get_by_role("heading")).to_contain_text(["Source", "Section", "Room"])
    expect(facets.get_by_role("heading", name="Category")).to_have_count(0)
    assert serious_findings(page) == []
    facets.get_by_role("link", name="6 more").click()
    expect(facets.get_by_role("link", name="Room")).to_have_count(12)
    facets.get_by_role("link", name="R&D <1> 6").click()
    expect(page.locator(".summary h2")).to_have_text("6 results")
    expect(facets.locator("[aria-current]")).to_have_text(["R&D <1> 6 ✕"])
    facets.get_by_role("link", name="v2 2").click()
    expect(page.locator(".summary h2")).to_have_text("2 results")
    facets.get_by_role("link", name="R&D").click()
    expect(page.locator(".summary h2")).to_have_text("3 results")


def test_a_private_sources_fields_are_unknown_to_visitors(served):
    for path in ("/", "/api/search", "/api/openapi.json"):
        text = served.get(path, q="kettle", facets=1, more="room").text
        assert [word for word in ("grade", "Grade", "Director", "Vault", "Payroll") if word in text] == []
    for name in ("grade", "never"):
        assert served.search("kettle", **{name: "director"})["total"] == 13
        assert served.get("/api/search", q="kettle", filter=f"{name}:director").status == 400
    assert served.search("kettle source:payroll")["total"] == 0
    assert served.search("kettle", served.bearer, grade="director")["total"] == 1


def test_a_name_counts_when_it_is_saved(served, module_site):
    assert "Hand&lt;book&gt; · site.test/v" in served.get("/", q="boiler").text
    module_site.index.save(module_site.root.parent / "listing.txt", name="Downloads")
    assert [hit["source_name"] for hit in served.search("kettle source:downloads")["hits"]] == ["Downloads"]
    for target in ("/", "/?q=kettle", "/browse?url=ftp://files.test/pub/"):
        assert "Downloads" in served.get(target).text


def test_a_scope_is_as_a_typed_filter_and_applies_to_completions(served):
    assert (
        served.search("kettle boiler", filter="path:/v2/")["total"]
        == served.search("kettle boiler path:/v2/")["total"]
        == 3
    )
    assert served.search("", filter="path:/v2/")["total"] == 0
    assert served.get("/api/complete", q="boil", filter="under:v2").json["completions"] == ["boilerplate"]
    assert "only filters" in served.get("/api/search", q="kettle", filter="pth:/v2/").json["error"]


def test_the_search_page_keeps_a_scope_until_it_is_removed(served, page):
    page.goto(served.url + "?filter=path:/v2/")
    page.get_by_role("combobox").fill("kettle")
    expect(page.locator(".summary h2")).to_have_text("3 results")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="path:").click()
    expect(page.locator(".summary h2")).to_have_text("13 results")


def test_the_widget_is_scoped_by_its_filter(served, page):
    with Server() as host:
        tag = f'<script src="{served.url}widget.js" data-mode=inline data-filter="path:/v1/ kind:page"></script>'
        host.page("/", f"<!doctype html><html lang=en><title>Host</title><main>{tag}</main>")
        page.goto(host.url("/"))
        page.get_by_role("textbox").fill("kettle")
        expect(page.get_by_role("status")).to_have_text("9 results")
        page.get_by_role("button", name="More results").click()
        expect(page.get_by_role("link", name="Hand<book> · site.test/v1/")).to_have_count(9)
