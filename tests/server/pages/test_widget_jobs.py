"""Can a visitor filter, repeat and page through searches in the widget? The tags are those of its guide."""

import re

import pytest
from playwright.sync_api import expect
from support.browser import serious_findings
from support.manual import DOCS

DIALOG, _, _, TAKEOVER, PAGE, TO_PAGE = re.findall(r"```html\n(.*?)```", (DOCS / "widget.md").read_text("utf-8"), re.S)
THEMES_BOX = """<form class=search action=/own><input name=query aria-label=Theme><button>Go</button></form>
<a href=/ id=after>Home</a><script>
for (const type of ["focusin", "input", "click", "submit"]) {
  document.querySelector("form").addEventListener(type, () => (document.title = "the theme's search ran"));
}
</script>"""


@pytest.fixture
def phone(page):
    page.set_viewport_size({"width": 390, "height": 700})
    return page


def with_attributes(tag, attributes):
    return tag.replace(" defer", f" {attributes} defer")


def search(page, text):
    page.keyboard.press("Control+k")
    page.keyboard.type(text)


def test_filters_narrow_the_hits_by_keyboard_and_outlive_the_query(college, phone):
    page, status = phone, phone.get_by_role("status")
    page.goto(college.host("/dialog", DIALOG))
    search(page, "teapot ")
    expect(status).to_have_text("14 results")
    assert [it.get_attribute("aria-label") for it in page.get_by_role("combobox").all()] == ["Year", "Section"]
    assert serious_findings(page) == []
    for key in ("Tab",) * 4:
        page.keyboard.press(key)
    for key, total in [("Down", 10), ("Down", 4), ("Home", 14), ("End", 4)]:
        page.keyboard.press(key.replace("Down", "ArrowDown"))
        expect(status).to_have_text(f"{total} results")
    page.get_by_role("textbox").fill("samovar ")
    expect(status).to_have_text("No results")
    expect(page.get_by_role("combobox", name="Section")).to_have_value("shop")
    page.get_by_role("button", name="Search again without the filters").press("Enter")
    expect(status).to_have_text("1 result")


@pytest.mark.parametrize(("facets", "count"), [("year", 1), ("none", 0)])
def test_the_owner_chooses_the_filters(college, page, facets, count):
    page.goto(college.host("/dialog", with_attributes(DIALOG, f"data-facets={facets}")))
    search(page, "teapot ")
    expect(page.get_by_role("status")).to_have_text("14 results")
    expect(page.get_by_role("combobox")).to_have_count(count)


def test_menus_are_labelled_in_the_visitors_language(college):
    menus = college.server.search("teapot", menus=1, ui="de-AT", year=2022)["menus"]
    values = [{"value": "2022", "label": "2022", "count": 4}]
    assert menus == [{"parameter": "year", "heading": "Jahr", "chosen": True, "values": values}]


def test_searches_that_led_somewhere_are_offered_again_until_cleared(college, phone):
    page, address = phone, college.host("/dialog", DIALOG)
    for query in ("r3", "samovar", "R3"):
        page.goto(address)
        search(page, query)
        page.keyboard.press("Enter")
        expect(page).not_to_have_url(address)
    page.goto(address)
    page.keyboard.press("Control+k")
    expect(page.locator(".recent")).to_have_text(["R3", "samovar"])
    assert serious_findings(page) == []
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("link")).to_contain_text(["Install"])
    page.get_by_role("textbox").fill("")
    page.get_by_role("button", name="Clear").press("Enter")
    expect(page.locator(".recent")).to_have_count(0)
    assert page.evaluate("localStorage.length") == 0


@pytest.mark.parametrize("prelude", ["", "Object.defineProperty(window, 'localStorage', { get() { throw Error() } })"])
def test_nothing_is_kept_if_the_owner_or_the_browser_says_so(college, page, prelude):
    tag = f"<script>{prelude}</script>{with_attributes(DIALOG, '' if prelude else 'data-recent=0')}"
    page.goto(college.host("/dialog", tag))
    search(page, "r3")
    page.keyboard.press("Enter")
    expect(page).to_have_title("Notice 3")
    assert page.evaluate("localStorage.length") == 0


def test_the_themes_box_opens_the_dialog_and_its_own_search_never_runs(college, page):
    page.goto(college.host("/theme", THEMES_BOX + with_attributes(TAKEOVER, 'data-shortcut="ctrl+k /"')))
    theirs, dialog = page.get_by_label("Theme"), page.get_by_role("dialog")
    expect(page.get_by_role("button")).to_have_text(["Go"])
    page.keyboard.press("Tab")
    page.keyboard.type("samovar")
    expect(dialog.get_by_role("textbox")).to_have_value("samovar")
    expect(dialog.get_by_role("link")).to_contain_text(["Install"])
    page.keyboard.press("Escape")
    expect(theirs).to_be_focused()
    expect(theirs).to_have_value("")
    for key in ("Tab", "Tab"):
        page.keyboard.press(key)
    expect(page.locator("#after")).to_be_focused()
    for act in (lambda: page.keyboard.press("/"), theirs.click, lambda: page.get_by_text("Go").press(" ")):
        act()
        expect(dialog).to_be_visible()
        page.keyboard.press("Escape")
        expect(dialog).to_be_hidden()
    expect(page).to_have_title("Host")


def test_the_widgets_button_stands_in_until_the_theme_has_made_its_box(college, page):
    page.goto(college.host("/theme", TAKEOVER))
    expect(page.get_by_role("button", name="Search")).to_be_visible()
    page.evaluate("document.body.insertAdjacentHTML('afterbegin', '<form class=search><button>Go</button></form>')")
    expect(page.get_by_role("button")).to_have_text(["Go"])
    with page.expect_console_message(lambda it: "no CSS selector" in it.text):
        page.goto(college.host("/theme", TAKEOVER.replace("form.search", "form[")))
    expect(page.get_by_role("button", name="Search")).to_be_visible()


def test_the_results_page_keeps_its_search_in_the_address(college, phone):
    page, address, hits = phone, college.host("/search/", PAGE + TO_PAGE), phone.locator(".hits > li")
    page.goto(f"{address}?theme=blue&q=teapot")
    expect(hits).to_have_count(10)
    assert serious_findings(page) == [] and page.evaluate("document.documentElement.scrollWidth") <= 390
    page.get_by_role("combobox", name="Order").select_option("date")
    expect(hits.first).to_contain_text("Notice 9")
    page.get_by_role("link", name="Next").press("Enter")
    expect(hits).to_have_count(4)
    expect(hits.first.get_by_role("link")).to_be_focused()
    expect(page).to_have_url(f"{address}?theme=blue&q=teapot&scova-sort=date&scova-page=2")
    page.reload()
    expect(hits.first).to_contain_text("Notice 13")
    page.get_by_role("textbox").fill("samo")
    page.get_by_role("textbox").press_sequentially("var", delay=100)
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{address}?theme=blue&q=samovar&scova-sort=date")
    page.go_back()
    expect(page.get_by_role("textbox")).to_have_value("teapot")
    expect(hits).to_have_count(4)


def test_the_results_page_recovers_from_a_bad_address(college, page):
    address = college.host("/search/", PAGE)
    page.goto(f"{address}?q=teapot&scova-page=40")
    expect(page.get_by_role("navigation")).to_contain_text("2 / 2")
    page.goto(f"{address}?q=teapot&scova-year=abc")
    page.get_by_role("button", name="Search again without the filters").click()
    expect(page.get_by_role("status")).to_have_text("14 results")
    expect(page).to_have_url(f"{address}?q=teapot")


@pytest.mark.parametrize("by_link", [True, False])
def test_the_dialog_leads_to_the_results_page_and_the_query_counts_once(college, page, by_link):
    counted = []
    page.on("request", lambda request: "count=1" in request.url and counted.append(request.url))
    address = college.host("/search/", with_attributes(PAGE, "data-param=s"))
    page.goto(college.host("/dialog", with_attributes(TO_PAGE, "data-param=s")))
    search(page, "teapot ")
    page.get_by_role("combobox", name="Section").select_option("news")
    expect(page.get_by_role("status")).to_have_text("10 results")
    (page.get_by_role("link", name="All results") if by_link else page.get_by_role("textbox")).press("Enter")
    expect(page).to_have_url(f"{address}?s=teapot&scova-section=news")
    expect(page.locator(".hits > li")).to_have_count(10)
    page.get_by_role("link").first.click()
    expect(page).to_have_title(re.compile("Notice"))
    assert len(counted) == 1


def test_phrases_that_did_not_come_are_asked_for_again(college, page):
    page.route(re.compile("widget.json"), lambda route: route.abort(), times=1)
    page.goto(college.host("/dialog", with_attributes(DIALOG, "data-lang=de")))
    page.get_by_role("button", name="Suchen").click()
    page.keyboard.type("teapot ")
    expect(page.get_by_role("status")).to_have_text("14 Ergebnisse")
