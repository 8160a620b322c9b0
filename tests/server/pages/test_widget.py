"""How does the widget behave on another origin? The tags are those of its guide."""

import gzip
import re

from playwright.sync_api import expect
from support.browser import serious_findings
from support.http import Server
from support.manual import DOCS

from scova.server.languages.phrases import LANGUAGES
from scova.server.templating.assets import static_file

GUIDE = (DOCS / "widget.md").read_text("utf-8")
DIALOG, INLINE, OWN_BUTTON, *_ = re.findall(r"```html\n(.*?)```", GUIDE, re.S)


def test_it_is_under_15_kb_gzipped_with_the_phrases_of_any_language(server):
    reply = server.get("/widget.js", {"Accept-Encoding": "gzip"})
    phrases = [server.get("/widget.json", {"Accept-Encoding": "gzip"}, ui=it).body for it in LANGUAGES]
    assert "Недавние".encode() in b"".join(map(gzip.decompress, phrases))
    assert len(reply.body) + max(map(len, phrases)) <= 15_000 and b"attachShadow" in gzip.decompress(reply.body)
    assert server.get("/widget.js", {"If-None-Match": reply.headers["ETag"]}).status == 304


def test_the_dialog_works_by_keyboard(host, page, world):
    host(DIALOG)
    page.keyboard.press("Control+k")
    page.keyboard.type("kettle")
    expect(page.get_by_role("status")).to_have_text("25 results")  # the shop's own, and no other source's
    assert serious_findings(page) == []
    page.get_by_role("button", name="More results").click()
    expect(page.get_by_role("link")).to_have_count(16)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.press("Control+k")
    page.keyboard.type("m17")
    expect(page.get_by_role("link")).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_url(world.shop.url("/item17"))


def test_the_box_ignores_the_pages_css(host, page):
    def look():
        page.get_by_role("textbox").fill("m3")
        styles = "(it) => ['color', 'font', 'letterSpacing', 'textTransform'].map((name) => getComputedStyle(it)[name])"
        return page.locator(".hit span").evaluate(styles), page.get_by_role("link").bounding_box()["height"]

    host(INLINE)
    plain = look()
    rules = "color: red !important; font: italic 40px serif !important; letter-spacing: 5px; text-transform: uppercase"
    host(
        INLINE,
        head=f"<style>* {{ {rules}; --text: lime }} scova-search, a, span {{ display: none !important }}</style>",
    )
    assert look() == plain


def test_text_stays_text_under_a_strict_policy(host, page, server, world):
    policy = (
        f"default-src 'none'; script-src {server.url}; connect-src {server.url}; require-trusted-types-for 'script'"
    )
    host(INLINE, lang="zh-CN", headers={"Content-Security-Policy": policy})
    page.get_by_role("textbox", name="搜索").fill("trickster")
    expect(page.get_by_role("link")).to_contain_text(world.hostile)
    assert page.locator("mark").all_text_contents() == ["trickster"]  # after two emoji
    expect(page.locator("img")).to_have_count(0)


def test_it_follows_a_dark_page_and_the_sites_own_button(host, page):
    host(OWN_BUTTON, head="<style>body, a { background: #111; color: #eee }</style>")
    expect(page.get_by_role("button")).to_have_count(0)
    page.get_by_role("link", name="Search").click()
    page.keyboard.type("coppr")
    expect(page.get_by_role("status")).to_contain_text("25 results · Showing results for copper")
    expect(page.locator(".widget")).to_have_class("widget dark")
    assert serious_findings(page) == []


def test_a_corrected_query_can_be_searched_as_typed(host, page):
    host(INLINE)
    page.get_by_role("textbox").fill("coppr")
    page.get_by_role("button", name="coppr").click()
    expect(page.get_by_role("status")).to_contain_text("No results")
    page.get_by_role("button", name="Include close matches").click()
    expect(page.get_by_role("link")).to_have_count(8)


def test_close_matches_are_marked_and_can_be_left_out(host, page):
    host(INLINE)
    page.get_by_role("textbox").fill("kettle for myself ")
    expect(page.get_by_role("link").nth(1)).to_contain_text("Close match")
    expect(page.get_by_role("link").first).not_to_contain_text("Close match")
    assert serious_findings(page) == []
    page.get_by_role("button", name="Exact matches only").click()
    expect(page.get_by_role("link")).to_have_count(1)
    page.get_by_role("button", name="Include close matches").click()
    expect(page.get_by_role("link").nth(1)).to_contain_text("Close match")


def test_the_last_word_is_unfinished_only_while_it_is_typed(host, page, world):
    host(INLINE)
    page.get_by_role("textbox").fill("cop")
    page.get_by_role("button", name="More results").click()
    expect(page.get_by_role("link")).to_have_count(16)
    page.get_by_role("textbox").fill("m1")
    expect(page.get_by_role("link").filter(has_text="Kettle 10")).to_be_visible()
    page.get_by_role("textbox").fill("m1 ")
    expect(page.get_by_role("link")).to_have_count(1)
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.get_by_role("textbox").fill("m2")
    with page.expect_request(re.compile("q=m2&")) as submitted:
        page.keyboard.press("Enter")
    assert "typing" not in submitted.value.url
    expect(page).to_have_url(world.shop.url("/item2"))


def test_a_source_is_chosen_before_anything_is_ranked_or_corrected(host, page, server):
    shop = server.search("m3")["hits"][0]["source"]
    tag = INLINE.replace("data-mode", f'data-source="{shop}" data-mode').replace("https://search.example.org", "")
    # A page of the server's own origin may search every public source.
    page.route(server.url + "host", lambda route: route.fulfill(content_type="text/html", body=tag))
    page.goto(server.url + "host")
    # Another source has the first two words, and hits that rank better.
    page.get_by_role("textbox").fill("gaiwan porcelain m3 ")
    expect(page.get_by_role("link")).to_contain_text(["Kettle 3"])
    expect(page.get_by_role("status")).to_have_text("1 result · These results are the closest to your words.")


def test_a_slow_reply_never_replaces_a_newer_one(host, page, server):
    held = []
    page.route(re.compile(r"q=m1&"), lambda route: held.append(route))
    host(INLINE)
    with page.expect_request(re.compile(r"q=m1&")):
        page.get_by_role("textbox").fill("m1")
    page.get_by_role("textbox").fill("m2")
    expect(page.get_by_role("link").first).to_contain_text("Kettle 2")
    held[0].fulfill(json=server.search("m1"), headers={"Access-Control-Allow-Origin": "*"})
    page.wait_for_timeout(200)
    expect(page.get_by_role("link").first).to_contain_text("Kettle 2")


def test_a_failed_request_can_be_tried_again(host, page, world):
    host(INLINE)
    page.get_by_role("textbox").fill("kettle")
    expect(page.get_by_role("link")).to_have_count(8)
    page.route(re.compile("page=2"), lambda route: route.abort(), times=1)
    page.get_by_role("button", name="More results").click()
    expect(page.get_by_role("status")).to_contain_text("did not answer")
    page.get_by_role("button", name="More results").click()
    expect(page.get_by_role("link")).to_have_count(16)

    page.route(re.compile("q=m17"), lambda route: route.abort(), times=1)
    page.get_by_role("textbox").fill("m17")
    expect(page.get_by_role("status")).to_contain_text("did not answer")
    page.keyboard.press("Enter")
    expect(page).to_have_url(world.shop.url("/item17"))


def test_the_dialog_keeps_its_keys_starts_new_results_at_the_top_and_closes_only_when_meant(host, page):
    page.set_viewport_size({"width": 900, "height": 400})
    host(DIALOG, head="<script>onkeypress = (event) => event.preventDefault()</script>")
    page.keyboard.press("Control+k")
    page.keyboard.type("kettle")
    page.get_by_role("button", name="More results").click()
    expect(page.get_by_role("link")).to_have_count(16)
    page.get_by_role("textbox").fill("copper")
    expect(page.get_by_role("link")).to_have_count(8)
    expect(page.get_by_role("link").first).to_be_in_viewport()

    page.get_by_role("textbox").hover()
    page.mouse.down()
    page.mouse.move(5, 60)
    page.mouse.up()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.mouse.click(5, 60)
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_an_unlisted_site_gets_no_hits(host, page):
    with Server() as stranger:
        host(INLINE, site=stranger)
        page.get_by_role("textbox").fill("kettle")
        expect(page.get_by_role("status")).to_contain_text(
            f"not set up for this site; its admin can crawl it, or add --allow-origin {stranger.origin}"
        )


def test_every_attribute_is_in_the_guide():
    used = set(re.findall(r"\boptions\.(\w+)", static_file("widget.js").decode()))
    assert used == set(re.findall(r"^\| `data-(\w+)`", GUIDE, re.M))
