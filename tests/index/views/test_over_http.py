"""Over HTTP, a person who has signed in gets the answers that visitors get from an index of just what they may see."""

import random
from urllib.parse import quote

import pytest
from support.intranet import QUERIES, TYPED, assert_same, comparable, pages
from support.served import Served
from support.visitor import write_files, write_listing

import scova
from scova.store.manifest import source_id

PROXY = ("--user-header", "X-User", "--groups-header", "X-Groups", "--sign-in-proxy", "127.0.0.1")
FTP = "ftp://files.test/"
FOLDERS = ["", "forms/", "pay/", "pay/2024/", "nothing/"]


@pytest.fixture(scope="module")
def intranet(tmp_path_factory):
    """Each source with its groups and its other settings, the addresses of all pages, and the server."""
    folder, chooser = tmp_path_factory.mktemp("intranet"), random.Random(5)
    files = ["tea.zip", "forms/holiday.zip", "pay/payroll.zip", "pay/2024/merger.zip"]
    sources = {
        folder / "www": ("", {"base_url": "https://www.test/"}),
        write_listing(folder / "files.txt", files): ("staff", {"base_url": FTP}),
        write_listing(folder / "pay.txt", [it[4:] for it in files[2:]]): ("hr", {"base_url": FTP + "pay/"}),
        folder / "staff": ("staff", {"name": "Staff pages"}),
        folder / "hr": ("hr", {"base_url": "https://hr.test/", "name": "People", "field": ["dept=h1"]}),
        folder / "board": ("board", {}),
    }
    index, addresses = scova.Index(folder / "index"), []
    for location, (groups, settings) in sources.items():
        if not location.suffix:
            top = settings.get("base_url", f"/open/{source_id(str(location))}/")
            made = pages(chooser, top, 15)
            addresses += [top + quote(path) for path in chooser.sample(sorted(made), 3)]
            write_files(location, made)
        index.save(location, groups=groups, **settings)
    index.crawl()
    with Served(index.folder, *PROXY) as server:
        yield sources, addresses, server


def replies(server, addresses, headers):
    chooser, found = random.Random(0), {}

    def note(path, **parameters):
        reply = server.get(path, headers | {"Host": "localhost"}, **parameters)
        is_search = path == "/api/search" and reply.status == 200
        text = reply.text.partition("<main")[2] or reply.text  # The page's frame names the person.
        found[f"{path} {parameters}"] = comparable(reply.json) if is_search else (reply.status, text)

    for query in ["dept:tea", "source:people", "payroll", *chooser.sample(QUERIES, 25)]:
        note("/api/search", q=query, facets="true", limit=100)
    for query in ["", "dept:tea", "payrol", "tea type:html", "green leaves"]:
        note("/", q=query, part="results")
    for typed in TYPED:
        note("/api/complete", q=typed)
    for folder in FOLDERS:
        note("/api/browse", url=FTP + folder)
    for address in addresses:
        note("/api/page", url=address if "://" in address else f"http://localhost{address}")
        if "://" not in address:
            note(address)
    return found


@pytest.mark.parametrize("group", ["staff", "hr"])
def test_a_person_gets_the_answers_of_the_twin(intranet, tmp_path, group):
    sources, addresses, server = intranet
    twin = scova.Index(tmp_path / "twin")
    for location, (groups, settings) in sources.items():
        if groups in ("", group):
            twin.save(location, **settings, exclude=["/pay/"] * (location.name == "files.txt"))
    twin.crawl()
    with Served(twin.folder) as visitors:
        expected = replies(visitors, addresses, {})
    assert_same(replies(server, addresses, {"X-User": "someone", "X-Groups": f"students,{group}"}), expected)
    assert {200, 404} <= {reply[0] for asked, reply in expected.items() if asked.startswith("/api/page")}
    assert replies(server, addresses, {}) != expected
