"""How does the search page behave in a browser?"""

import re

import pytest
import turbohtml
from playwright.sync_api import expect
from support.browser import serious_findings
from support.served import Served


def titles(page):
    return page.locator(".hits h3")


def test_results_and_completions_come_as_you_type(server, page):
    page.goto(server.url)
    page.keyboard.type("gaiw")
    expect(titles(page).first).to_contain_text("Pots, cups and kettles")
    expect(page).to_have_url(server.url + "?q=gaiw&typing=true")
    expect(page.get_by_role("option")).to_have_text(["gaiwan"])
    page.keyboard.press("ArrowDown")
    expect(page).to_have_url(server.url + "?q=gaiwan")
    expect(page.get_by_role("status")).to_have_text("1 result")
    assert serious_findings(page) == []
    page.locator(".section").first.click()
    expect(page).to_have_url(re.compile(r"/open/\w+/guides/teaware.html#gaiwan$"))


def test_what_is_typed_before_the_script_arrives_is_searched_and_counted(server, page):
    held = []
    page.route(re.compile(r"/search[.\w]*\.js"), lambda route: held.append(route))
    with page.expect_request(re.compile(r"/search[.\w]*\.js")):
        page.goto(server.url, wait_until="commit")
    page.get_by_role("searchbox").fill("gaiwan")
    with page.expect_request(re.compile(r"api/search\?q=gaiwan")):
        held[0].continue_()
        expect(titles(page).first).to_contain_text("Pots, cups and kettles")


def test_back_undoes_paging_facets_and_queries(server, page):
    page.goto(server.url + "?q=oolong")
    page.get_by_role("combobox").fill("kettle")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Pages").click()
    page.get_by_role("link", name="Next").click()
    expect(page).to_have_url(server.url + "?q=kettle&kind=page&page=2")
    expect(page.locator(".pager [aria-current]")).to_have_text("2")
    page.go_back()
    expect(page.locator(".pager [aria-current]")).to_have_text("1")
    page.go_back()
    expect(page.locator(".facets [aria-current]")).to_have_count(0)
    page.go_back()
    expect(titles(page).first).to_contain_text("Oolong")
    expect(page.get_by_role("combobox")).to_have_value("oolong")


def test_a_slow_reply_never_replaces_a_newer_one(server, page):
    held = []
    page.route(re.compile(r"q=oolong&typing=true&part"), lambda route: held.append(route))
    page.goto(server.url)
    with page.expect_request(re.compile(r"q=oolong&typing=true&part")):
        page.get_by_role("combobox").fill("oolong")
    page.get_by_role("combobox").fill("copper")
    expect(titles(page).first).to_contain_text("Kettle")
    held[0].fulfill(body=server.get("/", q="oolong", part="results").body, headers={"Scova-Part": "results"})
    page.wait_for_timeout(200)
    expect(titles(page).first).to_contain_text("Kettle")


def test_an_input_method_searches_only_for_what_it_commits(server, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(server.url)
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "longjing", "selectionStart": 8, "selectionEnd": 8})
    page.wait_for_timeout(250)
    keyboard.send("Input.insertText", {"text": "龙井"})
    expect(titles(page).first).to_contain_text("中国茶")
    assert not [url for url in asked if "longjing" in url]


def test_a_word_that_an_android_keyboard_is_composing_is_searched(server, browser):
    agent = "Mozilla/5.0 (Linux; Android 14) Chrome/130.0 Mobile"
    with browser.new_context(user_agent=agent, is_mobile=True, has_touch=True) as context:
        page = context.new_page()
        page.goto(server.url)
        page.get_by_role("combobox").focus()
        composition = {"text": "oolong", "selectionStart": 6, "selectionEnd": 6}
        context.new_cdp_session(page).send("Input.imeSetComposition", composition)
        expect(titles(page).first).to_contain_text("Oolong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("combobox")).not_to_be_focused()


def test_arrow_keys_lead_back_to_the_typed_text_and_through_the_hits(server, page):
    page.goto(server.url)
    box = page.get_by_role("combobox")
    box.fill("coppe")
    expect(page.get_by_role("option")).to_have_text(["copper"])
    for key, text in [("ArrowDown", "copper"), ("ArrowUp", "coppe"), ("Escape", "coppe")]:
        page.keyboard.press(key)
        expect(box).to_have_value(text)
    expect(page.locator("#results:not([aria-busy])")).to_contain_text("Kettle")
    expect(page).to_have_url(server.url + "?q=coppe&typing=true")
    links = page.locator(".hits h3 a")
    for key, focused in [("Down", links.first), ("Down", links.nth(1)), ("Up", links.first), ("Up", box)]:
        page.keyboard.press(f"Arrow{key}")
        expect(focused).to_be_focused()


def test_a_slow_page_shows_that_it_is_coming_and_does_not_take_the_box_from_a_typist(server, page):
    page.goto(server.url + "?q=copper")
    page.route(re.compile(r"page=2&part"), lambda route: None)
    page.get_by_role("link", name="Next").click()
    expect(page.locator("#results")).to_have_css("opacity", "0.45")
    page.get_by_role("combobox").fill("oolong")
    expect(titles(page).first).to_contain_text("Oolong")
    expect(page.get_by_role("combobox")).to_be_focused()
    expect(page.locator("#results")).to_have_css("opacity", "1")


def test_back_from_a_short_page_returns_to_where_the_visitor_was(server, page):
    page.set_viewport_size({"width": 360, "height": 600})
    page.goto(server.url + "?q=copper&limit=24")
    page.get_by_role("link", name="Next").scroll_into_view_if_needed()
    position = page.evaluate("scrollY")
    page.get_by_role("link", name="Next").click()
    expect(titles(page)).to_have_count(1)
    page.go_back()
    expect(page.get_by_role("link", name="Next")).to_be_in_viewport()
    assert page.evaluate("scrollY") == position > 1000


def test_a_page_past_the_end_shows_the_last(server, page):
    page.goto(server.url + "?q=copper&page=40")
    expect(page.locator(".pager [aria-current]")).to_have_text("3")
    expect(titles(page)).to_have_count(5)


def test_a_typo_is_corrected_with_a_link_to_the_words_as_typed(server, page):
    page.goto(server.url)
    page.get_by_role("combobox").fill("gaiwan porcelian")
    page.keyboard.press("Enter")
    expect(page).to_have_url(server.url + "?q=gaiwan+porcelian")
    expect(titles(page).first).to_contain_text("Pots, cups and kettles")
    expect(page.get_by_role("status")).to_contain_text("Showing results for gaiwan porcelain")
    assert serious_findings(page) == []
    page.get_by_role("link", name="gaiwan porcelian").click()
    expect(page).to_have_url(server.url + "?q=gaiwan+porcelian&exact=true")
    expect(page.locator(".empty")).to_contain_text("Nothing matches “gaiwan porcelian”")
    page.get_by_role("combobox").fill("coppr kettle ")
    expect(page.locator(".notice")).to_contain_text("Showing results for copper kettle")


def test_close_matches_are_marked_and_can_be_left_out(server, page):
    page.goto(server.url + "?q=kettle+for+myself")
    hits = page.locator(".hits > li")
    expect(hits.first).to_contain_text("Kettle 3")
    count = hits.count()
    expect(hits.filter(has_text="Close match")).to_have_count(count - 1)
    assert count > 1 and "Close match" not in hits.first.text_content()
    assert serious_findings(page) == []
    page.get_by_role("link", name="Exact matches only").click()
    expect(page.get_by_role("status")).to_have_text("1 result · Exact matches only")
    page.get_by_role("link", name="Include close matches").click()
    expect(hits).to_have_count(count)


def test_a_question_that_no_page_has_every_word_of_is_answered_calmly(server, page):
    page.goto(server.url + "?q=which+copper+gaiwan+is+made+of+porcelain")
    expect(titles(page).first).to_contain_text("Pots, cups and kettles")
    expect(page.locator(".remark")).to_have_text("These results are the closest to your words.")
    expect(page.locator(".notice, .exactness")).to_have_count(0)


@pytest.mark.parametrize("asked", ["q=kettle&exact=true", "q=kettl&typing=true"])
def test_links_keep_how_the_words_are_taken(server, page, asked):
    page.goto(f"{server.url}?{asked}")
    for name in ("Pages", "Newest", "Next"):
        with page.expect_response(re.compile("part=results")):
            page.get_by_role("link", name=name).click()
        expect(page.locator("#results:not([aria-busy])")).to_be_focused()
    assert set(page.url.partition("?")[2].split("&")) == {*asked.split("&"), "kind=page", "sort=date", "page=2"}
    expect(page.locator(".pager [aria-current]")).to_have_text("2")


def test_the_url_gives_the_same_hits_while_typing_and_after_enter(server, page):
    def check(address):
        expect(page).to_have_url(server.url + address)
        expect(page.locator("#results:not([aria-busy]) .hits")).to_be_visible()
        shared = turbohtml.parse(server.get(f"/{address}&count=0").text)
        expect(titles(page)).to_have_text([it.text for it in shared.select(".hits h3")])

    page.goto(server.url)
    page.get_by_role("combobox").fill("m1")
    check("?q=m1&typing=true")
    assert titles(page).count() > 1
    page.keyboard.press("Enter")
    check("?q=m1")
    expect(titles(page)).to_have_text(["Kettle 1"])
    page.go_back()
    expect(page).to_have_url(server.url)


def test_completions_obey_the_chosen_facets(server, page):
    for kind, completions in (("page", ["copper"]), ("file", [])):
        page.goto(f"{server.url}?kind={kind}")
        with page.expect_response(re.compile("api/complete")) as reply:
            page.get_by_role("combobox").fill("coppe")
        assert reply.value.json()["completions"] == completions


def test_a_word_that_nothing_has_is_taken_as_unfinished_after_enter_too(server, page):
    page.goto(server.url + "?q=gaiw")
    expect(page.locator(".summary")).to_contain_text("words that begin this way")
    expect(titles(page).first).to_contain_text("Pots, cups and kettles")


def test_a_file_shows_its_facts_and_its_address_can_be_copied(server, page):
    page.goto(server.url + "?q=manual.iso&exact=true")
    expect(page.locator(".facts")).to_contain_text(re.compile(r"ISO.*ftp://files.test/pub/.*28.1 MB.*2023-10-17", re.S))
    page.get_by_role("button", name="Copy address").click()
    expect(page.get_by_role("status")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "ftp://files.test/pub/kettle%20manual.iso"
    page.get_by_role("link", name="ftp://files.test/pub/").click()
    page.get_by_role("link", name="软件").click()
    expect(page.get_by_role("table")).to_contain_text("使用必读.txt")
    assert serious_findings(page) == []


def test_it_works_without_javascript(server, browser):
    with browser.new_context(java_script_enabled=False, locale="it-IT") as context:
        page = context.new_page()
        page.goto(server.url)
        page.get_by_role("searchbox", name="Cerca").fill("copper")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="日本語").click()
        page.get_by_role("link", name="次へ").click()
        expect(page.locator(".summary h2")).to_have_text("25 件")
        expect(page.locator(".pager [aria-current]")).to_have_text("2")


def test_a_failed_request_says_so(server, page):
    page.goto(server.url)
    page.route(re.compile("part=results"), lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"))
    page.keyboard.type("tea")
    expect(page.locator("#results")).to_have_text("The search server answered with error 502. Try again in a moment.")


def test_a_local_page_cannot_run_its_scripts(server, browser):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(server.search("samovar perché")["hits"][0]["url"])
        assert page.title() == "Città"


@pytest.mark.parametrize(
    ("target", "scheme", "width"),
    [
        ("", "dark", 1200),
        ("?q=kettel+for+myself&ui=it", "dark", 320),
        ("?q=kettle&ui=zh", "dark", 320),
        ("?q=size:>lots", "light", 320),
        ("help", "light", 320),
        ("browse?url=ftp://files.test/pub/&ui=ar", "light", 390),
    ],
)
def test_screens_are_accessible_and_fit(server, page, target, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(server.url + target)
    assert serious_findings(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_every_job_is_done_by_keyboard_on_a_phone(college, page):
    def tab_to(name):
        target = page.get_by_role("link", name=name).first
        for _ in range(60):
            if target.evaluate("(it) => it === document.activeElement"):
                expect(target).to_be_in_viewport()
                return page.keyboard.press("Enter")
            page.keyboard.press("Tab")
        return pytest.fail(f"Tab does not reach {name}")

    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(college.server.url)
    page.keyboard.type("teapott")
    page.keyboard.press("Enter")
    expect(page.locator(".notice")).to_contain_text("Showing results for teapot")
    for name, shown in [("Newest", ".summary"), ("Next", ".pager"), ("shop", ".facets")]:
        expect(page.locator("[aria-busy]")).to_have_count(0)
        tab_to(name)
        expect(page.locator(f"{shown} [aria-current]")).to_contain_text("2" if name == "Next" else name)
    tab_to("Deutsch")
    expect(page.locator(".summary h2")).to_have_text("4 Ergebnisse")
    tab_to("Notice 13")
    expect(page).to_have_url(re.compile("/shop/13"))


def test_a_plain_site_gets_no_clutter(site, page):
    for name in ("Green", "Black"):
        site.page(f"/{name}", f"<html lang=en><title>{name}</title><p>Some oolong tea, which is not {name}.")
    with Served(site.crawl().folder) as served:
        page.goto(served.url + "?q=oolong")
    expect(page.locator(".facts")).to_have_text([re.compile(r"^site\.test/\w+\.html$")] * 2)
    expect(page.locator(".facets, .account, .copies, .sections, .notice, .badge, .related, .pager")).to_have_count(0)
