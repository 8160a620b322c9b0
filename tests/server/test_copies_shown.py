"""How does a visitor reach the other copies of a hit?"""

import re

from playwright.sync_api import expect
from support.browser import serious_findings
from support.served import Served

import scova


def test_copies_are_a_click_away_and_tell_no_local_path(tmp_path, page):
    index = scova.Index(tmp_path / "index")
    for version in ("v1", "v2", "v3", "latest"):
        (folder := tmp_path / "hush-hush" / version).mkdir(parents=True)
        text = f"<html lang=en><title>Install</title><h1>Install</h1><p>Fill the kettle with fresh water for {version}."
        (folder / "<b>install.html").write_text(text)
        index.crawl(folder, private=version == "v3")
    with Served(index.folder) as server:
        reply = server.get("/api/search", q="kettle")
        [hit] = reply.json["hits"]
        assert "hush-hush" not in reply.text
        texts = [server.get("/" + url[url.index("open/") :]).text for url in [hit["url"], *hit["copies"]]]
        assert [re.search(r"water for (\w+)", text)[1] for text in texts] == ["latest", "v2", "v1"]

        page.goto(server.url + "?q=kettle")
        links = page.locator(".copies a")
        expect(links.first).to_be_hidden()
        page.get_by_text("Other versions (2)").click()
        expect(links).to_have_text(["<b>install.html"] * 2)
        assert serious_findings(page) == []
        links.last.click()
        expect(page.locator("p")).to_contain_text("water for v1")
