"""Can the main jobs be done in Firefox?"""

import pytest
from server.pages.marionette import CONTROL, DOWN, ENTER, ESCAPE, firefox

TAG = "<script src=https://search.example.org/widget.js {}></script>"
IS_IN_VIEW = (
    "all('{}').some((it) => it.getBoundingClientRect().top >= 0 && it.getBoundingClientRect().top < innerHeight)"
)


@pytest.fixture(scope="module")
def fox(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("firefox")) as opened:
        yield opened


def test_the_search_page(college, fox):
    fox.goto(college.server.url)
    fox.press("teapo")
    fox.find("[role=option]", "teapot")
    fox.press(DOWN + ENTER)
    fox.wait_for("location.search === '?q=teapot' && !all('[aria-busy]').length")
    fox.click("a[rel=next]")
    fox.find(".pager [aria-current]", "2")
    fox.click(".facets a", "shop")
    fox.find(".summary h2", "4 results")
    fox.send("WebDriver:Back")
    fox.find(".summary h2", "14 results")
    fox.press("/")
    fox.press("chlorinne" + ENTER)
    fox.find(".notice", "Showing results for chlorine")
    fox.click(".hits h3 a")
    fox.wait_for(IS_IN_VIEW.format("#filters-text"))


def test_a_link_opens_at_the_match_and_not_just_at_its_section(college, fox):
    fox.goto(f"{college.server.url}?q=%22paragraph+8%22")
    fox.click(".hits h3 a")
    fox.wait_for(IS_IN_VIEW.format("p:nth-of-type(10)"))


def test_the_dialog_and_the_results_page(college, fox):
    college.host("/search/", TAG.format("data-mode=page"))
    theme = "<form><input></form>" + TAG.format("data-takeover=form data-results=/search/")
    fox.goto(college.host("/theme", theme))
    fox.press("k", CONTROL)
    fox.press("limescale")
    fox.find(".sections a", "Boiling")
    fox.press(ESCAPE)
    fox.wait_for("!all('dialog').length")
    fox.evaluate("all('input')[0].focus()")
    fox.press("teapot ")
    fox.find(".status", "14 results")
    fox.press(ENTER)
    fox.find(".whole nav", "1 / 2")
    fox.evaluate("all('select[name=section]')[0].focus()")
    fox.press(DOWN)
    fox.find(".status", "10 results")
    fox.goto(college.site.url("/theme"))
    fox.click("form")
    fox.click(".recent button", "teapot")
    fox.find(".hit")
    fox.press(DOWN + ENTER)
    fox.wait_for("document.title.startsWith('Notice')")


def test_a_box_in_a_header_in_arabic(college, fox):
    fox.goto(college.host("/header", f"<header>{TAG.format('data-mode=inline data-lang=ar')}</header>"))
    fox.click("input")
    fox.press("samovar")
    fox.find("[dir=rtl] :popover-open .status", "نتيجة")
    fox.press(ESCAPE)
    fox.wait_for("!all('.hit').length")
