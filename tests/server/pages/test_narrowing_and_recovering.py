"""Do the search page's facets, orders and folders tell the truth, and is there always a way on?"""

import re

import pytest
from playwright.sync_api import expect
from support.served import Served
from support.site import paths

ROW = "{}rw-r--r-- 1 ftp ftp {} 2023-10-17 18:56 {}\n"
PHONE = {"width": 390, "height": 700}


@pytest.fixture(scope="module")
def files(module_site):
    parent = module_site.root.parent
    names = [f"report{number}.x{number % 11}" for number in range(110)] + ["report", "report-old"]
    rows = [ROW.format("-", 1000 + number, name) for number, name in enumerate(names)] + [
        ROW.format("d", 1, "reports.d")
    ]
    (parent / "pub.txt").write_text(".:\n" + "".join(rows))
    chinese = ".:\n" + "".join(ROW.format("-", 1, f"report {name}.x0") for name in ("课程介绍", "使用说明", "考试安排"))
    (parent / "gbk.txt").write_bytes(chinese.encode("gbk"))
    module_site.page("/report", "<html lang=en><title>Annual report</title><p>The report of the year.")
    index = module_site.crawl()
    index.crawl(parent / "pub.txt", base_url="ftp://a-file-server-with-a-long-name.test/pub/")
    index.crawl(parent / "gbk.txt", base_url="ftp://host.test/%BF%CE%B3%CC/")
    with Served(index.folder) as served:
        yield served


def facet(page, heading):
    return page.locator(f".facets h2:text-is('{heading}') + ul")


def test_a_facets_counts_add_up_and_the_hits_with_no_value_can_be_chosen(files, page):
    page.goto(files.url + "?q=report*")
    page.get_by_role("link", name="4 more").click()
    expect(facet(page, "File type").get_by_role("link")).to_have_count(13)
    counts = facet(page, "File type").locator("a > span:last-child").all_text_contents()
    expect(page.locator(".summary h2")).to_have_text(f"{sum(map(int, counts))} results")
    page.get_by_role("link", name="Not given 3").click()
    expect(page.locator(".hits h3")).to_have_count(3)
    page.get_by_role("link", name="Not given 3 ✕").click()
    expect(page.locator(".hits h3")).to_have_count(10)


@pytest.mark.parametrize(("name", "prefix"), [("type", "type"), ("language", "lang"), ("year", "year")])
def test_a_question_mark_finds_just_what_a_facet_does_not_count(server, name, prefix):
    whole = server.search("kettle OR 软件 OR samovar", facets=1)
    uncounted = whole["total"] - sum(whole["facets"][name].values())
    assert server.search(f"(kettle OR 软件 OR samovar) {prefix}:?")["total"] == uncounted > 0


def test_on_a_phone_every_chosen_facet_is_in_view(files, page):
    page.set_viewport_size(PHONE)
    page.goto(files.url + "?q=report*")
    for count, name in enumerate(["long-name", "X3"], 1):
        page.locator(".facets").get_by_role("link", name=name).click()
        expect(page.locator(".facets [aria-current]")).to_have_count(count)
    for chosen in page.locator(".facets [aria-current]").all():
        expect(chosen).to_be_in_viewport(ratio=1)


def test_a_source_is_named_in_its_servers_encoding(files, page):
    page.goto(files.url + "?q=report*")
    expect(facet(page, "Source")).to_contain_text("ftp://host.test/课程")


@pytest.mark.parametrize(
    ("typed", "label"), [("sort:size", "Largest"), ("SORT:date-asc", "Oldest"), ('sort:"name"', "Name ↑")]
)
def test_a_typed_order_is_marked_and_can_be_left(files, page, typed, label):
    page.goto(f"{files.url}?q={typed}+report")
    expect(page.locator(".summary [aria-current]")).to_have_text(label)
    page.get_by_role("link", name="Best match").click()
    expect(page.locator(".summary [aria-current]")).to_have_text("Best match")
    expect(page.get_by_role("combobox")).to_have_value("report")


@pytest.mark.parametrize("bad", ["sort=newest", "limit=0", "year=abc", "filter=words&any=maybe"])
def test_a_bad_parameter_is_ignored_and_does_not_come_back(server, page, bad):
    page.goto(f"{server.url}?q=oolong&kind=page&{bad}")
    expect(page.locator(".bad").first).to_contain_text(f"This part of the address was ignored: {bad.split('&')[0]}")
    expect(page.locator(".hits h3").first).to_contain_text("Oolong")
    expect(page.locator("input[type=hidden]")).to_have_count(1)  # for a browser without scripts
    page.get_by_role("combobox").fill("copper ")
    expect(page.locator(".summary h2")).to_have_text("25 results")
    expect(page.locator(".bad")).to_have_count(0)
    expect(page).to_have_url(server.url + "?q=copper+&kind=page")


def test_a_folder_page_past_the_end_shows_the_last_and_says_copied_on_a_phone(files, page):
    page.set_viewport_size(PHONE)
    page.goto(files.url + "browse?url=ftp://a-file-server-with-a-long-name.test/pub/&page=9")
    expect(page.locator(".pager [aria-current]")).to_have_text("2")
    expect(page.locator("tbody tr")).to_have_count(13)
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.get_by_role("button", name="Copy address").first.click()
    assert page.locator(".copy span", has_text="Copied").bounding_box()["width"] > 20


def test_without_scripts_a_folder_shows_addresses(server, browser):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(server.url + "browse?url=ftp://files.test/pub/")
        expect(page.get_by_text("ftp://files.test/pub/kettle%20manual.iso")).to_be_visible()


def test_a_snippet_does_not_repeat_its_heading(site, page):
    site.page("/tea", "<title>Tea</title><h1>Tea</h1><p>Leaves.<h2 id=g>The gaiwan</h2><p>A bowl with a lid.")
    with Served(site.crawl().folder) as served:
        page.goto(served.url + "?q=gaiwan")
    expect(page.locator(".hits p").last).to_have_text("The gaiwan › A bowl with a lid.")
    expect(page.locator(".section mark")).to_have_text("gaiwan")


def test_the_filters_are_a_few_tabs_from_the_box(server, page):
    page.goto(server.url + "?q=kettle")
    page.get_by_role("link", name="Largest").focus()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the filters")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".facets a").first).to_be_focused()


def test_an_empty_answer_and_a_file_with_no_link_are_explained(server, page):
    page.goto(server.url + "?type=none")
    expect(page.locator(".empty strong")).to_have_text("Nothing matches these filters")
    page.goto(server.url + "?q=samovar.zip")
    expect(page.locator(".hits > li").first).to_contain_text("Not published, so it has no link")


def test_examples_do_not_break_inside_a_word(server, page):
    page.set_viewport_size(PHONE)
    page.goto(server.url + "help")
    for example in page.locator("code", has_text=re.compile(r"^[^ -]+$")).all():
        assert example.evaluate("(it) => it.getClientRects().length") == 1


def test_a_hung_server_is_waited_for_and_then_given_up(server, page):
    page.clock.install()
    page.goto(server.url + "?q=copper")
    page.route(re.compile("part=results"), lambda route: None)
    page.get_by_role("combobox").fill("oolong")
    expect(page.locator("#waiting")).to_be_visible()
    page.clock.fast_forward(15_000)
    expect(page.locator("#results")).to_contain_text("taking too long")
    expect(page.locator("#waiting")).to_be_hidden()


def test_down_while_results_load_keeps_the_focus(server, page):
    held = []
    page.goto(server.url + "?q=copper")
    page.route(re.compile("part=results"), lambda route: held.append(route))
    page.route(re.compile("api/complete"), lambda route: route.fulfill(json={"completions": []}))
    with page.expect_request(re.compile("part=results")):
        page.get_by_role("combobox").fill("oolong")
    page.keyboard.press("ArrowDown")
    held[0].continue_()
    expect(page.locator(".hits h3 a:focus")).to_contain_text("Oolong")


def test_not_given_counts_neither_a_documents_name_nor_a_translation(site):
    alternates = "".join(f"<link rel=alternate hreflang={it} href=/{it}.html>" for it in ("en", "de"))
    for language in ("en", "de"):
        site.page(f"/{language}", f"<html lang={language}><title>Samovar {language}</title>{alternates}<p>samovar")
    site.page("/samovar.md", "Это самовар, и в нём можно кипятить воду для чая. Он стоит на столе в нашей кухне.")
    site.page("/samovar.iso", b"\0")
    index = site.crawl()
    assert paths(index.search("samovar lang:?")) == ["/samovar.iso"]
    assert "/samovar.md" not in paths(index.search("samovar -lang:ru"))
    assert paths(index.search("*var.md lang:ru")) == ["/samovar.md"]
    assert index.search("samovar", facets=True).languageless == 1
