"""Does the console's inspector say why a page ranks where it does?"""

from playwright.sync_api import expect
from support.browser import serious_findings
from support.served import Served
from support.site import BASE_URL


def test_the_inspector_explains_a_rank(site, page):
    site.page("green", "<title>Green &lt;b&gt;tea</title><p>Green tea is steamed.")
    site.page("old/black", "<title>Black tea</title><p>Black tea is not green tea.")
    site.page("kettle.zip", b"PK")
    index = site.crawl(boost="/old/=0.5")

    def explained(path, query):
        page.get_by_label("An indexed URL").fill(BASE_URL + path)
        page.get_by_label("Query (optional)").fill(query)
        page.get_by_role("button", name="Inspect").click()
        return page.locator("#explanation")

    with Served(index.folder) as served:
        page.goto(served.url + "console")
        page.get_by_label("Secret").fill(served.secret)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Inspector").click()
        card = explained("old/black.html", "green tea")
        expect(card).to_contain_text("It is hit 2 of 2")
        expect(card).to_contain_text("First hit: Green <b>tea")
        expect(card.get_by_role("row").filter(has_text="Boost")).to_contain_text("×0.5")
        first, second = (f"{hit.score:.2f}" for hit in index.search("green tea").hits)
        expect(card.locator("tfoot td")).to_have_text([second, first])
        assert serious_findings(page) == []
        expect(explained("green.html", '"black tea"')).to_contain_text("The page lacks: black tea")
        expect(explained("kettle.zip", "kettle")).to_contain_text("found by its name")
        expect(explained("gone.html", "tea")).to_contain_text("no page of this index")
