"""Does the console take every kind of source, and tell the truth while its own server hangs or restarts?"""

import signal

from playwright.sync_api import expect
from support.ftp_index import BASE_URL, listing_of
from support.ftp_servers import free_port, ftp_server, public_folder
from support.keyboard import press, type_into
from support.served import Served
from support.warc import record

from scova.sources.kinds import KINDS
from scova.store.manifest import source_id
from scova.store.writer import exclusive


def test_every_kind_of_source_is_added_by_its_address(tmp_path, sign_in):
    (tmp_path / "folder").mkdir()
    (tmp_path / "site.warc").write_bytes(record("/", "<p>tea"))
    (tmp_path / "files.txt").write_text(listing_of("tea.iso"))
    places = {kind.name: f"{kind.schemes[0]}://127.0.0.1:1/a/" for kind in KINDS.values() if kind.schemes}
    places |= {"folder": tmp_path / "folder", "warc": tmp_path / "site.warc", "listing": tmp_path / "files.txt"}
    places["s3"] = "s3://bucket/"
    needs = {"listing": {"base_url": BASE_URL}, "s3": {"endpoint": "http://127.0.0.1:1", "login": "anonymous:"}}
    # With the index held no crawl starts, and the server is stopped first.
    with exclusive(tmp_path / "index", "test", create=True), Served(tmp_path / "index") as server:
        admin = sign_in(server, "sources")
        for name in KINDS:
            admin.evaluate("document.querySelectorAll('details').forEach((it) => (it.open = true))")
            for field, value in {**needs.get(name, {}), "location": str(places[name])}.items():
                admin.locator(f"[name={field}]").fill(value)
            admin.keyboard.press("Enter")
            expect(admin.locator("#sources").get_by_text(name, exact=True)).to_be_visible()


def test_a_closed_folder_on_a_file_server_is_one_error_and_one_row(shop, sign_in):
    with public_folder() as root:
        (root / "closed").mkdir(0)
        with ftp_server("pyftpdlib", root) as ftp:
            shop.server.submit("sources", location=ftp.url, name="Downloads")
            shop.server.wait_for_jobs()
        (root / "closed").chmod(0o700)
    admin = sign_in(shop.server, "sources")
    press(admin.get_by_role("row").filter(has_text="Downloads").get_by_role("link", name="1", exact=True))
    expect(admin.locator("tbody .badge")).to_have_text(["forbidden"])
    shop.server.submit("remove", source=source_id(ftp.url))


def test_a_hung_server_is_told_of_and_after_a_restart_signing_in_leads_back(tmp_path, page, sign_in):
    port, notice = free_port(), page.get_by_text("The server is not answering")

    def pass_time_until(locator, is_visible=True):
        while locator.is_visible() != is_visible:
            page.clock.run_for(5000)
            page.wait_for_timeout(100)

    page.clock.install()
    with Served(tmp_path / "index", "--port", port) as server:
        sign_in(server, "sources")
        type_into(page.get_by_label("Name for visitors"), "half typed")
        server.process.send_signal(signal.SIGSTOP)
        try:
            pass_time_until(notice)
        finally:
            server.process.send_signal(signal.SIGCONT)
        pass_time_until(notice, is_visible=False)
        expect(page.get_by_label("Name for visitors")).to_have_value("half typed")
    with Served(tmp_path / "index", "--port", port) as server:
        pass_time_until(page.get_by_label("Secret"))
        page.get_by_label("Secret").fill(server.secret)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", level=1)).to_have_text("Sources")
