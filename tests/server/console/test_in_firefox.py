"""Can an admin do the main jobs in Firefox?"""

from server.pages.marionette import ENTER, firefox
from support.http import Server
from support.served import Served


def test_a_first_run_and_a_pin(tmp_path):
    with Server() as site, Served(tmp_path / "index") as server, firefox(tmp_path) as fox:
        site.page("/", "<title>Zoo</title><p>zebra")
        fox.goto(server.url + "console/")
        fox.click("[name=secret]")
        fox.press(server.secret + ENTER)
        fox.click("[name=location]")
        fox.press(site.url("/") + ENTER)
        fox.find("#step-source", "Pages and files: 1")
        fox.click("[name=q]")
        fox.press("zebra" + ENTER)
        fox.find(".tried", "Zoo")
        fox.click("[data-copy]")
        fox.find("[data-copy]", "Copied")
        server.search("zebra")
        fox.click("nav a", "Queries")
        fox.click("#no_clicks a", "zebra")
        fox.click("button", "Pin first")
        fox.find("#hits .badge", "Pinned")
