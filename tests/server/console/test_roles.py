"""Does each role get only the controls that it may use, and reports only on what it may search?"""

import pytest
from playwright.sync_api import expect
from support.keyboard import press, type_into

import scova
from scova.access.asker import OWNER, Asker, Role
from scova.server.records.summaries import source_summaries
from scova.store.lists.pins import remove_pins
from scova.store.manifest import source_id

READING = {"", "log", "links", "queries", "query", "inspector", "workbench"}
TUNING = {"pins", "synonyms", "boosts", "words"}
MANAGING = {"sources", "source", "meaning", "appearance", "widget", "keys", "changes"}
# What a page offers: the address of each link, and the name of each form that a button posts.
CONTROLS = """(html) => {
  const page = new DOMParser().parseFromString(html, "text/html");
  const forms = [...page.querySelectorAll("button")].map((it) => it.form).filter((it) => it?.method === "post");
  return [[...page.links].map((it) => it.getAttribute("href")), forms.map((it) => it.getAttribute("action"))];
}"""


def name_in(address):
    return address.partition("#")[0].partition("?")[0].removeprefix("./")


@pytest.mark.parametrize(
    ("role", "screens", "forms"),
    [
        ("viewer", READING, {"logout", "workbench"}),
        ("editor", READING | TUNING, {"logout", "workbench", "links", *TUNING}),
        ("admin", READING | TUNING | MANAGING, None),
    ],
)
def test_every_link_that_a_role_is_shown_opens_and_no_form_is_above_it(shop, checked, sign_in, role, screens, forms):
    shop.server.search("item2")
    page = sign_in(shop.server, secret=shop.index.keys.add(f"one {role}", role=role))
    addresses, offered, waiting = {"": ""}, set(), [""]
    while waiting:
        reply = page.request.get(f"{shop.server.url}console/{waiting.pop()}", max_redirects=0)
        assert reply.status == 200, reply.url
        links, actions = page.evaluate(CONTROLS, reply.text())
        offered |= set(map(name_in, actions))
        for link in links:
            if not link.startswith("..") and name_in(link) not in addresses:
                waiting.append(addresses.setdefault(name_in(link), link))
    assert {name for name in addresses if not name.endswith(".csv")} == screens
    assert offered == forms if forms else offered > {"remove", "rebuild", "keys", *TUNING}


def test_an_editor_learns_nothing_of_a_source_that_they_may_not_search(shop, checked, sign_in):
    server, staff_page = shop.server, shop.site.url("/staff/")
    member = shop.index.keys.add("member", groups=["staff"], role="editor")
    outsider = shop.index.keys.add("outsider", role="editor")
    assert server.search("salaries", {"Authorization": f"Bearer {member}"})["total"] == 1
    server.submit("pins", query="wages", text=staff_page)
    server.submit("boosts", source=source_id(staff_page), text="/staff/pay", factor=3)
    screens = ["", "log", "log.csv", "links", f"links.csv?source={source_id(shop.site.url())}", "queries"]
    screens += ["queries.csv", "pins", "boosts", "query?q=wages", "inspector?page=pay"]

    def seen_with(secret):
        requests = sign_in(server, secret=secret).request
        return "".join(requests.get(f"{server.url}console/{it}").text() for it in screens), requests

    text, _ = seen_with(member)
    assert "salaries" in text and "/staff/pay" in text
    text, requests = seen_with(outsider)
    assert "/gone" in text and "salaries" not in text and "/staff/" not in text
    inspected = requests.get(f"{server.url}console/inspector?page={staff_page}").text()
    assert "is not a page of this index" in inspected and "salaries" not in inspected
    remove_pins(shop.index.folder, "wages")
    server.submit("boosts", remove=f'["{source_id(staff_page)}", "/staff/pay"]')


def test_reports_on_a_share_that_follows_its_files_permissions_are_for_admins(tmp_path):
    index = scova.Index(tmp_path / "index")
    index.save("smb://127.0.0.1:1/open/", groups="staff")
    index.save("smb://127.0.0.1:1/hr/", groups="staff", permissions="S-1-5-21-7-8-9-1105=hr")
    editor = Asker("editor", frozenset({"staff", "hr"}), Role.EDITOR)
    assert [it.location for it in source_summaries(index.folder, editor)] == ["smb://127.0.0.1:1/open/"]
    assert len(source_summaries(index.folder, OWNER)) == 2


def test_signing_in_leads_back_to_the_page_and_signing_out_works_from_the_older_tab(shop, page):
    wanted, other = f"{shop.server.url}console/log?reason=errors", page.context.new_page()
    for tab in (page, other):
        tab.goto(wanted)
    for tab in (page, other):
        type_into(tab.get_by_label("Secret"), shop.server.secret)
        tab.keyboard.press("Enter")
        expect(tab).to_have_url(wanted)
    press(page.get_by_role("button", name="Sign out"))
    expect(page.get_by_label("Secret")).to_be_visible()
    other.reload()
    expect(other.get_by_label("Secret")).to_be_visible()
