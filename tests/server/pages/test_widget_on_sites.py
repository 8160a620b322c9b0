"""Does the widget hold up beside a site's own layout and scripts, and with a server that fails?"""

import re

import pytest
from playwright.sync_api import expect
from support.browser import serious_findings
from support.served import Served

ANY_ORIGIN = {"Access-Control-Allow-Origin": "*"}
# What the themes of Sphinx and MkDocs do with keys.
THEME = """<dialog id=own><input></dialog><script>
addEventListener("keydown", (event) => {
  if (event.ctrlKey && event.key === "k") event.preventDefault(), own.showModal();
}, true);
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") event.preventDefault();
  if (event.key === "n") location = "/item1";
});
</script>"""


def tag(attributes=""):
    return f'<script src="https://search.example.org/widget.js" {attributes}></script>'


def search(page, text):
    page.keyboard.press("Control+k")
    page.keyboard.type(text)


@pytest.mark.parametrize("body", [tag() + THEME, THEME + tag()], ids=["widget first", "theme first"])
def test_the_open_dialog_owns_the_keyboard(host, page, world, body):
    host(body)
    search(page, "kettle i")
    expect(page.locator("dialog[open]")).to_have_count(1)
    expect(page.get_by_role("link").first).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("n")
    expect(page.get_by_role("textbox")).to_have_value("kettle in")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Escape")
    expect(page.locator("dialog[open]")).to_have_count(0)
    assert page.url == world.shop.url("/host")


def test_the_shortcut_can_be_changed_and_leaves_fields_alone(host, page):
    host("<input id=field>" + tag('data-shortcut="/"'))
    page.keyboard.press("Control+k")
    page.locator("#field").press("/")
    expect(page.locator("#field")).to_have_value("/")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.locator("#field").blur()
    page.keyboard.press("/")
    expect(page.get_by_role("dialog").get_by_role("textbox")).to_have_value("")


def test_ctrl_k_is_left_to_editors_works_on_a_russian_layout_and_opens_one_of_two_dialogs(host, page):
    host("<textarea></textarea><div contenteditable>x</div>" + tag() + tag())
    for editor in ("textarea", "[contenteditable]"):
        page.locator(editor).press("Control+k")
    expect(page.locator("dialog[open]")).to_have_count(0)
    page.locator("[contenteditable]").blur()
    key = {"type": "rawKeyDown", "modifiers": 2, "key": "л", "code": "KeyK"}
    page.context.new_cdp_session(page).send("Input.dispatchKeyEvent", key)
    expect(page.locator("dialog[open]")).to_have_count(1)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Search").last.click()
    page.keyboard.press("Control+k")
    expect(page.locator("dialog[open]")).to_have_count(1)


def test_the_dialog_opens_when_its_tag_is_hidden(host, page):
    host(f"<nav hidden>{tag()}</nav><button data-scova-open>Find</button>")
    page.get_by_role("button", name="Find").click()
    expect(page.get_by_role("textbox")).to_be_focused()


def test_a_tag_under_the_footer_gives_a_button_in_the_corner(host, page):
    host(f"<p style='height: 3000px'>Text</main><footer>Foot</footer>{tag()}")
    expect(page.get_by_role("button", name="Search")).to_be_in_viewport()


@pytest.mark.parametrize("runs_scripts", [True, False])
def test_it_survives_a_new_body(host, page, runs_scripts):
    host(tag())
    search(page, "m3")
    page.evaluate(
        """(runs) => new Promise((done) => {
            const [body, tag] = ["body", "script"].map((name) => document.createElement(name));
            body.innerHTML = "<main>Next page</main>";
            if (runs) body.append(Object.assign(tag, { src: document.scripts[0].src, onload: done }));
            else done();
            document.body.replaceWith(body);
        })""",
        runs_scripts,
    )
    expect(page.get_by_role("button", name="Search")).to_have_count(1)
    search(page, "m17")
    expect(page.get_by_role("link")).to_contain_text(["Kettle 17"])


def test_in_a_header_results_drop_down_and_escape_dismisses_them(host, page):
    page.set_viewport_size({"width": 390, "height": 600})
    style = "height: 60px; display: flex; align-items: center; justify-content: end; overflow: hidden"
    host(f"<header style='{style}'><div style='width: 200px'>{tag('data-mode=inline')}</div></header><p>Text")
    box = page.get_by_role("textbox")
    before = box.bounding_box()
    box.fill("kettle")
    expect(page.get_by_role("link").nth(1)).to_be_in_viewport(ratio=1)
    assert box.bounding_box() == before and serious_findings(page) == []
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Escape")
    expect(page.get_by_role("link")).to_have_count(0)
    expect(box).to_be_focused()
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("link")).to_have_count(8)
    page.mouse.click(20, 20)
    expect(page.get_by_role("link")).to_have_count(0)


@pytest.mark.parametrize(
    ("css", "look"),
    [
        ("body { background: #181818; color: #999 }", "widget dark"),
        ("header { background: #111; color: #fff }", "widget"),
        ("body { color: #aaa }", "widget"),
        (":root { color-scheme: dark }", "widget dark"),
        ("body { background: linear-gradient(#000, #222); color: #ccc }", "widget dark"),
    ],
)
def test_the_theme_is_the_pages(host, page, css, look):
    host(f"<header>{tag('data-mode=inline')}</header>", head=f"<style>{css}</style>")
    expect(page.locator(".widget")).to_have_class(look)


def test_the_theme_follows_a_transition(host, page):
    host(
        tag("data-mode=inline"),
        head="<style>body { background: #fff; transition: .1s } .night { background: #000 }</style>",
    )
    page.evaluate("document.body.className = 'night'")
    expect(page.locator(".widget")).to_have_class("widget dark")


def test_a_hung_server_is_waited_for_and_then_given_up(host, page):
    page.clock.install()
    host(tag())
    search(page, "kettle")
    expect(page.get_by_role("link")).to_have_count(8)
    page.route(re.compile("q=m17"), lambda route: None)
    page.get_by_role("textbox").fill("m17")
    expect(page.get_by_role("status")).to_have_text("Searching…")
    expect(page.get_by_role("link")).to_have_count(0)
    page.clock.fast_forward(15_000)
    expect(page.get_by_role("status")).to_contain_text("taking too long")


def test_down_while_results_load_keeps_the_focus_and_escape_calls_off_enter(host, page, world):
    held = []
    host(tag())
    page.clock.install(time=0)
    search(page, "kettle")
    expect(page.get_by_role("link")).to_have_count(8)
    page.clock.pause_at(600)
    page.route(re.compile("q=m1[78]&page"), lambda route: held.append(route))
    with page.expect_request(re.compile("q=m17")):
        page.get_by_role("textbox").fill("m17")
        page.clock.run_for(100)
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("link").first).to_be_focused()
    held[0].continue_()
    expect(page.get_by_role("link", name="Kettle 17")).to_be_focused()

    page.get_by_role("textbox").fill("m18")
    with page.expect_request(re.compile("q=m18")):
        page.keyboard.press("Enter")
    with page.expect_event("requestfailed", lambda request: "q=m18" in request.url):
        page.keyboard.press("Escape")
    assert page.url == world.shop.url("/host")


def test_arrows_reach_the_buttons_above_the_hits(host, page):
    host(tag())
    search(page, "coppr ")
    expect(page.get_by_role("button", name="coppr")).to_be_visible()
    page.keyboard.press("ArrowUp")
    expect(page.get_by_role("button", name="coppr")).to_be_focused()


def test_a_wrong_source_and_a_gateways_error_are_named(host, page):
    host(tag("data-mode=inline data-source=shopp"))
    with page.expect_console_message(lambda it: it.text.startswith("Scova: data-source")):
        page.get_by_role("textbox").fill("kettle")
    expect(page.get_by_role("status")).to_have_text("data-source names no source that this site may search: shopp")
    for status, reply in ((502, {"body": "<h1>Bad gateway"}), (500, {"json": {"message": "Internal"}})):
        page.route(
            re.compile(f"q={status}"),
            lambda route, _, s=status, r=reply: route.fulfill(status=s, headers=ANY_ORIGIN, **r),
        )
        page.get_by_role("textbox").fill(str(status))
        expect(page.get_by_role("status")).to_contain_text(f"answered with error {status}")


def test_before_the_first_crawl_it_says_so(host, page, tmp_path):
    with Served(tmp_path / "index") as empty:
        host(f'<script src="{empty.url}widget.js" data-mode=inline></script>')
        page.get_by_role("textbox").fill("kettle")
        expect(page.get_by_role("status")).to_contain_text("has not been indexed yet")


def test_under_a_sub_path_a_site_finds_only_its_own_pages(host, page, server, world):
    def as_nginx_does(route):
        target = route.request.url.partition("/search")[2]
        assert "origin" not in route.request.headers
        reply = server.get(target)
        route.fulfill(status=reply.status, content_type=reply.headers["Content-Type"], body=reply.body)

    page.route(world.shop.url("/search/**"), as_nginx_does)
    host("<script src=/search/widget.js data-mode=inline></script>")
    page.get_by_role("textbox").fill("kettle")
    expect(page.get_by_role("status")).to_have_text("25 results")
    assert server.search("kettle")["total"] > 25
