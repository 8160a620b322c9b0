"""Do the reports lead from a fault to its remedy, by keyboard on a phone?"""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from support.browser import serious_findings
from support.keyboard import press, type_into

from scova.server.console.legible import legible
from scova.store.lists.pins import remove_pins
from scova.store.manifest import source_id


def titles(shop, query):
    return [hit["title"] for hit in shop.server.search(query, count=0)["hits"]]


def test_a_query_with_low_clicks_is_one_step_from_a_pin_or_a_boost(shop, sign_in):
    fifth = shop.server.search("pen")["hits"][4]
    for url in (fifth["url"] + "#:~:text=pen", "https://forged.test/"):
        shop.server.post_form("/api/click", q="Pen", rank=5, url=url)
    admin = sign_in(shop.server, "queries")
    press(admin.locator("#low_clicks").get_by_role("link", name="pen", exact=True))
    row = admin.get_by_role("row").filter(has_text=fifth["title"])
    expect(row.get_by_role("cell").nth(1)).to_have_text("1")
    assert "forged" not in admin.content() and serious_findings(admin) == []
    press(row.get_by_role("button", name="Boost it"))
    expect(row).to_contain_text("Boosted")
    assert titles(shop, "pen").index(fifth["title"]) < 4
    press(admin.get_by_role("row").filter(has_text="Model 5").get_by_role("button", name="Pin first"))
    expect(admin.get_by_role("row").nth(0)).to_contain_text("1. Model 5 Pinned")
    for tab in ("boosts", "pins"):
        admin.goto(f"{shop.server.url}console/{tab}")
        press(admin.get_by_role("button", name="Remove"))
        expect(admin.get_by_role("status")).to_have_text("Removed.")
    assert titles(shop, "pen").index(fifth["title"]) == 4


def test_a_query_with_no_hits_or_no_click_is_listed_and_gets_a_synonym_or_another_page(shop, sign_in):
    assert shop.server.search("parkingz policy")["relaxed"]
    for query in ["biro", "biro", "cars", *(f"zzq{number}zzq" for number in range(12))]:
        shop.server.search(query)
    admin = sign_in(shop.server, "queries")
    expect(admin.locator("#no_clicks").get_by_role("link", name="cars")).to_be_visible()
    expect(admin.locator("#no_hits")).to_contain_text("parkingz policy")
    expect(admin.locator("#no_hits")).to_contain_text("Showing the first 10 of 14.")
    press(admin.locator("#no_hits").get_by_role("link", name="Show more"))
    expect(admin.locator("tbody tr")).to_have_count(14)
    press(admin.get_by_role("link", name="biro"))
    press(admin.get_by_label("your site’s word"), "End")
    admin.keyboard.type("item3\n")
    expect(admin.locator("#hits")).to_contain_text("1. Model 3")
    type_into(admin.get_by_label("Words to find the page by"), "samovar")
    admin.keyboard.press("Enter")
    expect(admin.locator("#hits")).to_contain_text("Hits for “samovar”")
    press(admin.get_by_role("button", name="Pin first"))
    expect(admin.locator("#hits")).to_contain_text("1. Samovar Pinned")
    remove_pins(shop.index.folder, "biro")


def test_an_address_is_taken_as_the_search_page_prints_it(shop, sign_in):
    admin, server = sign_in(shop.server), shop.server
    for query, title, printed in [
        ("item1", "Model 1", shop.site.url("/pen1").removeprefix("http://")),
        ("samovar", "Samovar", "Notes · tea/città #1.html"),
        ("urn.iso", "urn.iso", "Notes · tea/urn.iso"),
    ]:
        admin.goto(f"{server.url}?q={query}&count=0")
        expect(admin.locator(".hits")).to_contain_text(printed)
        admin.goto(f"{server.url}console/pins?query=offer")
        type_into(admin.get_by_label("URL", exact=True), printed)
        admin.keyboard.press("Enter")
        expect(admin.get_by_role("status")).to_have_text("Saved.")
        assert titles(shop, "offer")[-1] == title
        admin.goto(f"{server.url}console/inspector?page={quote(printed)}")
        if title != "urn.iso":
            expect(admin.get_by_role("heading", level=2)).to_have_text(title)
    admin.goto(f"{server.url}console/inspector?page={shop.site.url('/pen1/x').removeprefix('http://')}")
    expect(admin.get_by_role("alert")).to_contain_text("is not a page of this index; “Skip log” tells")
    server.submit("pins", query="offer", text=shop.site.url("/staff/"))
    admin.goto(f"{server.url}console/pins")
    expect(admin.get_by_role("row").filter(has_text="Not shown to visitors")).to_contain_text("/staff/")
    remove_pins(shop.index.folder, "offer")


def test_the_workbench_keeps_output_apart_from_the_value_and_from_an_error(shop, sign_in):
    admin = sign_in(shop.server, "workbench?tool=scheme")
    type_into(admin.get_by_role("textbox"), "(display 1) 23")
    admin.keyboard.press("Control+Enter")
    expect(admin.locator("#output, #value")).to_have_text(["1", "23"])
    type_into(admin.get_by_role("textbox"), '(display "so far")\n(list 1 (car 2))\n3')
    admin.keyboard.press("Control+Enter")
    expect(admin.get_by_role("alert").locator("pre")).to_have_text("(list 1 (car 2))")
    expect(admin.locator("#output")).to_have_text("so far")


def test_the_skip_log_shows_its_filter_and_the_errors_number_opens_just_the_errors(shop, sign_in):
    admin = sign_in(shop.server, "sources")
    errors = admin.locator(f"[href^='log?source={source_id(shop.site.url())}']")
    count = int(errors.inner_text())
    press(errors)
    expect(admin.locator("tbody .badge")).to_have_text(["not-found"] * count)
    admin.get_by_label("Reason").select_option("redirect")
    type_into(admin.get_by_label("URL contains"), "gone")
    admin.keyboard.press("Enter")
    expect(admin.get_by_text("No skipped URL matches these filters.")).to_be_visible()
    expect(admin.get_by_label("Reason")).to_have_value("redirect")
    admin.goto(f"{shop.server.url}console/log?text=课程")
    expect(admin.locator("tbody td").first).to_have_text(shop.site.url("/课程"))


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("/%D9%83%D8%AA%D8%A8%20%D9%83/a%20%28b%29%3F%20", "/كتب ك/a (b)%3F%20"),
        ("/%BF%CE%B3%CC/", "/%BF%CE%B3%CC/"),
        ("/a%E2%80%AEtxt.exe", "/a%E2%80%AEtxt.exe"),
    ],
)
def test_only_the_letters_of_a_url_are_decoded(url, shown):
    assert legible(url) == shown


def test_a_broken_link_lists_every_page_that_has_it(shop, checked, sign_in):
    admin = sign_in(shop.server, "links")
    press(admin.get_by_text("Other pages: 6"))
    expect(admin.locator("details li:visible")).to_have_count(6)


def test_every_screen_is_accessible_and_fits_a_phone(shop, checked, sign_in):
    """The screens take turns in being dark, and in each language."""
    admin = sign_in(shop.server)
    screens = admin.locator("header nav a:not([href^='..'])").evaluate_all("(all) => all.map((it) => it.href)")
    others = ["boosts", "synonyms", "words", "meaning", "query?q=pen", "inspector?page=item1&query=pen"]
    others += ["changes", "login"]
    others.append(f"source?source={source_id(shop.site.url())}")
    for number, url in enumerate([*screens, *(f"{shop.server.url}console/{it}" for it in others)]):
        admin.emulate_media(color_scheme=("light", "dark")[number % 2])
        language = ("en", "zh", "ar")[number % 3]
        assert admin.goto(f"{url}{'&' if '?' in url else '?'}ui={language}").ok
        assert admin.evaluate("[document.documentElement.lang, document.dir == 'rtl']") == [language, language == "ar"]
        admin.evaluate("document.querySelectorAll('details').forEach((it) => (it.open = true))")
        assert serious_findings(admin) == [], url
        assert admin.evaluate("document.documentElement.scrollWidth") <= 390, url
