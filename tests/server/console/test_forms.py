"""Can an admin set up a search by keyboard on a phone, and mend each mistake where it was made?"""

import re
import struct
import zlib

import pytest
from playwright.sync_api import expect
from support.browser import serious_findings
from support.http import Server, links
from support.keyboard import press, type_into
from support.served import Served

from scova.errors import UsageError
from scova.server.jobs.schedules import read_schedules
from scova.server.records.logos import checked_logo
from scova.sources.settings.saving import saved_sources
from scova.store.manifest import source_id
from scova.store.writer import exclusive


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def png(width, height):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header, pixels = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0), zlib.compress(bytes((width + 1) * height))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def test_a_first_run_leads_to_a_source_a_search_and_the_tag_even_past_a_typo(tmp_path, sign_in):
    with Server() as site, Served(tmp_path / "index") as server:
        site.page("/docs/", "<title>Zoo</title><p>zebra")
        admin = sign_in(server)
        assert serious_findings(admin) == []
        type_into(admin.get_by_label("Address or path"), site.url("/dosc/").replace("//", "//anna:hunter2@"))
        admin.keyboard.press("Enter")
        expect(admin.locator("#failing")).to_contain_text("404", timeout=60_000)
        press(admin.get_by_role("link", name="Check its address and settings"))
        type_into(admin.get_by_label("Address or path"), site.url("/docs/"))
        admin.keyboard.press("Enter")
        expect(admin.get_by_role("status")).to_have_text("Saved.")
        assert [(it.location, it.login) for it in saved_sources(server.index)] == [(site.url("/docs/"), "anna:hunter2")]
        press(admin.get_by_role("link", name="Overview"))
        expect(admin.locator("#step-source")).to_contain_text("Pages and files: 1", timeout=60_000)
        type_into(admin.get_by_label("A word that is on your site"), "zebra")
        admin.keyboard.press("Enter")
        expect(admin.locator(".tried")).to_contain_text("Zoo Private")
        assert serious_findings(admin) == []
        press(button(admin, "Copy"))
        expect(button(admin, "Copied")).to_be_visible()
        assert (
            admin.evaluate("navigator.clipboard.readText()") == f'<script src="{server.url}widget.js" defer></script>'
        )
        press(button(admin, "Hide these steps"))
        expect(admin.locator(".guide")).to_have_count(0)


def test_a_bad_field_is_opened_named_and_focused_and_nothing_typed_is_lost(shop, sign_in):
    admin = sign_in(shop.server, "sources")
    assert admin.locator("form[action=sources] :is(input, select, textarea):visible").count() == 4
    type_into(admin.get_by_label("Address or path"), "smb://127.0.0.1:1/share/")
    press(admin.get_by_text("Limits", exact=True))
    type_into(admin.get_by_label("Requests a second"), "fast")
    press(admin.get_by_text("Limits", exact=True))
    press(button(admin, "Add and crawl"))
    expect(admin.get_by_role("alert")).to_have_text(re.compile("^“Requests a second” must be .* not 'fast'"))
    expect(admin.get_by_label("Requests a second")).to_be_focused()
    expect(admin.get_by_label("Requests a second")).to_have_value("fast")
    expect(admin.get_by_label("Address or path")).to_have_value("smb://127.0.0.1:1/share/")
    assert serious_findings(admin) == []

    with exclusive(shop.index.folder, "test"):  # so its crawl only waits
        type_into(admin.get_by_label("Requests a second"), "2")
        press(admin.get_by_text("Documents and file servers"))
        admin.get_by_label("Read the documents on a file server").select_option("No")
        expect(admin.locator("[name=weekday]")).to_be_hidden()
        admin.locator("[name=every_hours]").select_option("Every week")
        press(admin.locator("[name=weekday]"), "w")
        press(button(admin, "Add and crawl"))
        share = admin.get_by_role("row").filter(has_text="smb://")
        press(share.get_by_role("link", name="Edit"))
        expect(admin.locator("[name=weekday]")).to_have_value("2")
        (saved,) = [it for it in saved_sources(shop.index.folder) if it.location.startswith("smb:")]
        assert (saved.rate, saved.contents) == (2, False)
        assert f"{read_schedules(shop.index.folder)[saved.location].next_at:%A %H:%M}" == "Wednesday 03:00"
        press(button(admin, "Remove"))
        expect(admin.get_by_role("status")).to_have_text("Removed.")


def test_waiting_jobs_are_listed_and_cancelled_and_a_stopped_crawl_is_marked(shop, sign_in):
    server = shop.server
    with Server() as site:
        site.page("/", "<p>quagga " + links("never", "a", "b"))
        site.route("/never", site.hang)
        server.submit("sources", location=site.url("/"), timeout_seconds=3600)
        server.submit("refresh", source=source_id(str(shop.notes)))
        server.submit("links", source=source_id(shop.site.url("/")))
        admin = sign_in(server, "sources")
        expect(admin.locator(".waiting")).to_contain_text([str(shop.notes), f"Link check {shop.site.url('/')}"])
        assert serious_findings(admin) == []
        for left in (1, 0):
            press(button(admin, "Cancel").first)
            expect(admin.locator(".waiting")).to_have_count(left)
        press(button(admin, "Stop"))
        row = admin.get_by_role("row").filter(has_text=site.url("/"))
        expect(row).to_contain_text("Its last crawl was stopped")
        press(row.get_by_role("link", name="Edit"), "Shift")
        expect(admin.locator(".job")).to_have_count(0, timeout=60_000)
        expect(row.get_by_role("link", name="Edit")).to_be_focused()
    assert server.console("sources").text.count("was stopped") == 1
    server.submit("remove", source=source_id(site.url("/")))


def test_advice_leads_to_the_field_and_a_failure_can_be_dismissed(shop, sign_in, tmp_path):
    with Server() as site:
        site.fail("/", 401)
        shop.server.submit("sources", location=site.url("/"))
        shop.server.wait_for_jobs()
    with exclusive(shop.index.folder, "test"):
        shop.server.submit("sources", location=tmp_path)
        shop.server.submit("stop")
        shop.server.wait_for_jobs()
    tmp_path.rmdir()
    shop.server.submit("links", source=source_id(str(tmp_path)))
    shop.server.wait_for_jobs()
    admin = sign_in(shop.server, "links")
    expect(admin.locator(".dismissible")).to_contain_text(str(tmp_path))
    press(button(admin, "Dismiss"))
    expect(admin.locator(".dismissible")).to_have_count(0)
    expect(admin.get_by_role("heading", level=1)).to_have_text("Broken links")
    press(admin.get_by_role("link", name="Sources"))
    row = admin.get_by_role("row").filter(has_text=site.url("/"))
    expect(row).not_to_contain_text("--")
    press(row.get_by_role("link", name="“Cookie file”"))
    expect(admin.get_by_label("Cookie file")).to_be_focused()
    for location in (site.url("/"), str(tmp_path)):
        shop.server.submit("remove", source=source_id(location))


def test_what_a_removed_source_closed_is_opened_again_and_the_index_rebuilt(shop, sign_in):
    server, place = shop.server, str(shop.notes / "tea")
    with exclusive(shop.index.folder, "test"):
        server.submit("sources", location=place, private="on")
        server.submit("remove", source=source_id(place))
    assert server.search("samovar", count=0)["total"] == 0
    admin = sign_in(server, "sources")
    press(button(admin, "Open again"))
    expect(admin.get_by_role("status")).to_have_text("Saved.")
    before = set(shop.index.folder.rglob("*"))
    press(button(admin, "Rebuild the index"))
    expect(admin.get_by_role("status")).to_have_count(0)
    server.wait_for_jobs()
    assert set(shop.index.folder.rglob("*")) - before and "dismissible" not in server.console("sources").text
    assert server.search("samovar", count=0)["total"] == 1


def test_a_refused_logo_keeps_the_form_and_a_wide_one_leaves_room_for_the_name(shop, sign_in):
    admin, name = sign_in(shop.server, "appearance"), "کتاب\u200cخانه University Library"

    def save(logo):
        admin.locator("[name=logo]").set_input_files({"name": "logo.png", "mimeType": "image/png", "buffer": logo})
        press(button(admin, "Save"))

    type_into(admin.get_by_label("Name"), name)
    for logo, cause in [(png(900, 60)[:-20], "cut short"), (png(9, 9) + bytes(17 << 20), "over 512 KB")]:
        save(logo)
        expect(admin.get_by_role("alert")).to_contain_text(cause)
        expect(admin.get_by_label("Name")).to_have_value(name)
    save(png(900, 60))
    expect(admin.get_by_role("status")).to_have_text("Saved.")
    for width in (1280, 390):
        admin.set_viewport_size({"width": width, "height": 800})
        assert admin.locator(".brand bdi").bounding_box()["width"] > 150


@pytest.mark.parametrize(
    "image",
    [
        b"GIF89a\1\0\1\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\1\0\1\0\0\2\2D\1\0;",
        b"\xff\xd8\xff\xe1thumbnail\xff\xda..\xff\xd9picture\xff\xda........\xff\xd9",
        b"RIFF\x10\0\0\0WEBPVP8L\4\0\0\0....",
        b'\xef\xbb\xbf<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"><g/></svg>',
    ],
)
def test_a_logo_of_any_kind_is_refused_if_it_is_cut(image):
    assert checked_logo(image) == image
    with pytest.raises(UsageError, match="cut short"):
        checked_logo(image[:-4])


def test_the_smaller_jobs_need_no_mouse(shop, sign_in):
    admin = sign_in(shop.server, "keys")
    type_into(admin.get_by_label("Name"), "reporter")
    press(admin.locator("[name=role]"), "v")
    press(button(admin, "Add"))
    expect(admin.get_by_label("The new key")).to_be_focused()
    expect(admin.get_by_role("row").filter(has_text="reporter")).to_contain_text("viewer")
    press(button(admin, "Remove reporter"))
    expect(admin.get_by_role("status")).to_have_text("Removed.")
    for screen, label, text in [("words", "One word a line", "龙井茶叶罐"), ("queries", "Days to keep queries", "60")]:
        admin.goto(f"{shop.server.url}console/{screen}")
        type_into(admin.get_by_label(label), text)
        admin.keyboard.press("Control+Enter")
        expect(admin.get_by_role("status")).to_have_text("Saved.")
    with admin.expect_download() as download:
        press(admin.get_by_role("link", name="Export CSV").first)
    assert download.value.suggested_filename == "queries.csv"
    press(admin.get_by_role("link", name="Broken links"))
    press(admin.locator("[name=source]"), "Home")
    press(button(admin, "Check links"))
    expect(admin.locator("#reports")).to_contain_text("/gone", timeout=60_000)
    shop.server.wait_for_jobs()
