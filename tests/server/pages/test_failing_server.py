"""What do the page and the widget do while their real server is slow, hangs, is down and comes back?"""

import signal
from contextlib import contextmanager

from playwright.sync_api import expect
from support.served import Served


@contextmanager
def frozen(server):
    server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


def test_they_wait_give_up_and_recover(world, page, host):
    page.context.clock.install()
    ours = page.context.new_page()
    boxes = [ours.get_by_role("combobox"), page.get_by_role("textbox")]

    def search(text):
        for box in boxes:
            box.fill(text)

    def both_show(text, links):
        for shown in (ours, page):
            expect(shown.get_by_role("status")).to_contain_text(text)
            if links is not None:
                expect(shown.locator(".hits a")).to_contain_text(links)

    with Served(world.index.folder, "--query-seconds", 100) as server:
        ours.goto(server.url)
        host(f"<script src={server.url}widget.js data-mode=inline></script>")
        with frozen(server):
            search("m17 ")
            both_show("Searching…", None)
        both_show("1 result", ["Kettle 17"])
        with frozen(server):
            search("m18 ")
            both_show("Searching…", None)
            page.clock.fast_forward(105_000)
            both_show("taking too long", [])
    search("m19 ")
    both_show("did not answer", [])
    with Served(world.index.folder, "--port", server.port):
        boxes[0].press("Enter")
        expect(ours.locator(".hits a")).to_contain_text(["Kettle 19"])
        boxes[1].press("Enter")
        expect(page).to_have_title("Kettle 19")
