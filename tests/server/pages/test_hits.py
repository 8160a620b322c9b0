"""What does a hit show, where does it lead, and is following it counted? The page and the widget must agree."""

from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect
from support.browser import serious_findings

BOX = "<script src=https://search.example.org/widget.js data-mode=inline></script>"


@pytest.fixture(params=["page", "widget"])
def search(request, college, page):
    """Gives the hits."""

    def run(query):
        if request.param == "page":
            page.goto(f"{college.server.url}?q={query}")
        else:
            page.goto(college.host("/box", BOX))
            page.get_by_role("textbox").fill(f"{query} ")
        return page.locator(".hits > li")

    return run


def test_a_long_page_lists_its_other_sections(search, page):
    page.set_viewport_size({"width": 390, "height": 700})
    hit = search("limescale")
    expect(hit).to_contain_text("Removing limescale")
    expect(hit.locator(".sections bdi")).to_have_text(["Boiling", "Filters"])
    expect(hit.locator(".sections mark")).to_have_text(["limescale"] * 2)
    assert "swordfish" not in hit.text_content() and serious_findings(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    hit.get_by_role("link", name="Filters").click()
    expect(page.locator("#filters-text:target")).to_be_in_viewport()


def test_sections_need_every_word_and_are_sent_only_if_asked_for(college):
    def headings(query, **asked):
        return [it["heading"] for it in college.server.search(query, **asked)["hits"][0].get("sections", [])]

    assert headings("limescale", sections=1) == ["Boiling", "Filters"]
    assert headings("kettle limescale", sections=1) == ["Boiling", "Filters"]  # the title holds for every section
    assert headings("limescale chlorine", sections=1) == headings("limescale") == []
    assert headings("caring kettle", sections=1) == []


@pytest.mark.parametrize(
    ("query", "target"),
    [
        ("well-known crust", "#boiling-text"),
        ("vinegar", "#removal-text"),
        ("水垢", "#filters-text"),
        ("removing", "h2"),
    ],
)
def test_the_opened_page_is_scrolled_to_the_match(search, page, query, target):
    """A text fragment that is found makes its element the target, where the link's anchor is only the heading's."""
    link = search(query).locator("a").first
    assert ":~:text=" in link.get_attribute("href")
    link.click()
    expect(page.locator(f"{target}:target")).to_be_in_viewport()


def test_a_page_that_is_asked_for_by_name_opens_at_its_top_and_shows_its_description(search, college):
    hit = search("caring for a kettle").first
    expect(hit).to_contain_text("How a kettle lasts for decades.")
    expect(hit.locator("a")).to_have_attribute("href", college.site.url("/guide"))


def test_a_match_in_the_description_leads_to_no_section(college):
    [hit] = college.server.search("decades", exact=1)["hits"]
    assert (hit["section"], hit["section_url"]) == ("", hit["url"])


def test_a_hit_has_its_date_and_source_but_not_the_description_of_the_whole_site(search):
    hit = search("notice 3").first
    for text in ("College", "2024-03-13", "room r3"):
        expect(hit).to_contain_text(text)
    expect(hit).not_to_contain_text("renown")


def test_copies_are_under_their_hit(search, page, college):
    hit = search("samovar")
    hit.locator("summary", has_text="Other versions (2)").press("Enter")
    assert serious_findings(page) == []
    hit.get_by_role("link", name="v1/install").click()
    expect(page).to_have_url(college.site.url("/v1/install"))


def test_a_followed_hit_is_counted_once_with_its_rank(search, page):
    clicks = []
    page.route(
        "**/api/click", lambda route: clicks.append(dict(parse_qsl(route.request.post_data))) or route.continue_()
    )
    hits = search("teapot")
    with page.expect_response(lambda reply: "page=2" in reply.url):
        page.locator("a[rel=next], .footer button").click()
    expect(page.locator(".pager [aria-current]:text('2'), .hits > li:nth-child(14)")).to_be_visible()
    page.evaluate("addEventListener('click', (event) => event.preventDefault(), true)")
    last, before = hits.last.locator("a").first, hits.nth(-2).locator("a").first
    last.click()
    last.click()
    with page.expect_response(lambda reply: "rank=13" in (reply.request.post_data or "")) as reply:
        before.press("Enter")
    assert reply.value.status == 204
    assert [(it["q"], it["rank"]) for it in clicks] == [("teapot", "14"), ("teapot", "13")]
    assert clicks[0]["url"] == last.get_attribute("href")
