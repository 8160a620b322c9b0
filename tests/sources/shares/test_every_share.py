"""Is each kind of share listed, read and refreshed alike?"""

import os
import random
import threading
from urllib.parse import unquote

import pytest
from support.faulty_link import FaultyLink
from support.visitor import urls, visitors_view

import scova
from scova.search.retrievers.names import browse
from scova.sources.trees.shares.tree import ShareTree

AWKWARD = ["a b & c+d.txt", "50% #1; 'x' [y]=~.txt", "课程/高等 数学.txt", "é/%41.txt"]
with_permissions = pytest.mark.parametrize("office", ["smb", "sftp", "dav"], indirect=True)


def listed(index, url):
    return [hit.title for hit in browse(index.snapshot(), url).entries]


def test_documents_are_read_and_only_changes_are_fetched_again(office, fetched):
    long_text = "".join(f"w{number}".ljust(9000) for number in range(150))  # It takes several requests.
    office.write({name: f"sencha number{at}" for at, name in enumerate(AWKWARD)})
    office.write(
        {"news/tea.md": "# Uji\ngyokuro", "news/tea.iso": "gyokuro", "news/empty.txt": "", "torn.pdf": "%PDF-1"}
    )
    office.write({"long.txt": f"{long_text} lastword", ".hidden.txt": "sencha", "#recycle/old.txt": "sencha bin"})
    (office.root / "news/nothing").mkdir()
    office.write({})

    assert office.crawl().private
    assert office.find("sencha") == sorted(AWKWARD)
    assert office.find("gyokuro") == ["news/tea.md"]
    assert office.find('"w115 w116 w117" lastword') == ["long.txt"]
    assert office.find("type:iso") == ["news/tea.iso"]
    assert listed(office.index, office.server.url) == [
        "é",
        "news",
        "课程",
        *sorted(AWKWARD[:2]),
        "long.txt",
        "torn.pdf",
    ]
    assert listed(office.index, office.server.url + "news/") == ["nothing", "empty.txt", "tea.iso", "tea.md"]
    assert urls(visitors_view(office.index), "sencha OR tea") == []
    assert b"news/tea.iso" not in fetched

    fetched.clear()
    assert (office.index.crawl().sources[0].changed, fetched) == (0, [])

    os.rename(office.root / AWKWARD[0], office.root / "moved.txt")
    office.write({"news/tea.md": "# Uji\nhojicha"})
    os.utime(office.root / "news/tea.md", (1e9, 1e9))
    office.index.crawl()
    assert sorted(fetched) == [b"moved.txt", b"news/tea.md"]
    assert (office.find("hojicha"), office.find("gyokuro"), office.find("number0")) == (
        ["news/tea.md"],
        [],
        ["moved.txt"],
    )


def test_a_generated_tree_is_listed_as_it_lies_on_disk(office, fetched):
    chance, folders = random.Random(7), [""]
    for number in range(30):
        folders.append(f"{chance.choice(folders)}f{number}/")
    files = {f"{chance.choice(folders)}file{number}.txt": "x" * chance.randrange(9) for number in range(60)}
    if office.server.scheme != "s3":  # More than one answer of the server holds.
        files |= {f"f0/{'long name ' * 9}{number}.txt": "" for number in range(700)}
    office.write(files)
    office.crawl(contents=False)
    hits = office.index.search("kind:file", limit=1000).hits
    assert {unquote(hit.url).removeprefix(office.server.url): hit.size for hit in hits} == {
        path: len(text) for path, text in files.items()
    }
    assert fetched == []


def test_patterns_depth_and_a_base_url(office):
    office.write({"pub/a.txt": "tea one", "pub/hr/b.txt": "tea two", "pub/x/c.txt": "tea 3", "pub/x/y/d.txt": "tea 4"})
    office.crawl("pub", exclude=["/hr/"], depth=1, base_url="https://files.test/docs")
    assert office.find("tea") == ["https://files.test/docs/a.txt", "https://files.test/docs/x/c.txt"]
    assert listed(office.index, "https://files.test/docs/") == ["x", "a.txt"]
    office.index.save(office.server.location + "pub", exclude=[office.server.location + "pub/x/"])
    assert office.find("tea") == ["https://files.test/docs/a.txt"]


@with_permissions
def test_what_is_closed_is_lost_at_once_and_comes_back(office):
    office.write({"hr/pay.txt": "tea pay", "minutes.txt": "tea minutes"} | {f"{n}.txt": f"coffee {n}" for n in "abcd"})
    office.crawl()
    (office.root / "hr").chmod(0)
    (office.root / "minutes.txt").chmod(0)
    if office.server.scheme != "sftp":  # The others list no permissions.
        os.utime(office.root / "minutes.txt", (1e9, 1e9))
    office.crawl()
    assert office.find("tea OR pay OR minutes") == []
    (office.root / "hr").chmod(0o755)
    (office.root / "minutes.txt").chmod(0o644)
    office.crawl()
    assert office.find("tea") == ["hr/pay.txt", "minutes.txt"]


def test_a_missing_folder_and_a_server_that_is_down_are_named(office):
    office.write({"a.txt": "tea"})
    with pytest.raises(scova.SourceError, match=r"cannot read \S+nowhere/: .*check the path"):
        office.crawl("nowhere", contents=False)
    with FaultyLink(office.server.port) as link:
        office.server = office.server.on_port(link.port)
    with pytest.raises(scova.SourceError, match=r"(?i)refused.*the server is running"):
        office.crawl(contents=False)


def test_a_cut_connection_is_made_again_and_a_silent_server_is_given_up(office, monkeypatch):
    office.write({f"f{number}/{number}.bin": "" for number in range(8)})
    list_folder, faults = ShareTree._list, []

    async def listing(tree, walker, folder):
        if folder.path == b"f3/":
            link.fault = faults.pop()
        await list_folder(tree, walker, folder)

    def cut_once(data):
        link.fault = lambda data: None
        return link.CUT

    monkeypatch.setattr(ShareTree, "_list", listing)
    with FaultyLink(office.server.port) as link:
        office.server, faults = office.server.on_port(link.port), [lambda data: link.STALL, cut_once]
        assert office.crawl(contents=False, connections=1).entries == 16
        with pytest.raises(scova.SourceError, match="did not answer in time"):
            office.crawl(timeout_seconds=2)
    assert len(office.find("type:bin")) == 8


@pytest.mark.parametrize("office", ["sftp"], indirect=True)
def test_a_stopped_walk_resumes_and_the_next_starts_afresh(office, monkeypatch):
    office.write({f"f{number}/sub/{number}.bin": "" for number in range(10)})
    list_folder, asked, stop = ShareTree._list, [], threading.Event()

    async def listing(tree, walker, folder):
        if len(asked) == 12 and not stop.is_set():
            stop.set()
            tree.stopped.wait()
        else:
            asked.append(folder.path)
            await list_folder(tree, walker, folder)

    monkeypatch.setattr(ShareTree, "_list", listing)
    office.crawl(contents=False, connections=1, stop=stop)
    assert len(asked) == 12
    office.index.crawl()
    assert len(asked) == len(set(asked)) == 20
    assert len(office.find("type:bin")) == 10
    office.index.crawl()
    assert len(asked) == 40


@pytest.mark.parametrize("office", ["dav"], indirect=True)
def test_names_are_searchable_before_any_file_is_fetched(office, monkeypatch):
    office.write({"budget.txt": "sencha", "budget.html": '<meta name="robots" content="noindex">', "a/budget.iso": ""})
    fetch, seen = ShareTree.fetch, []

    def searching(tree, place, size):
        with scova.Index(office.index.folder) as reader:
            seen.append(urls(reader.snapshot(), "budget OR budget.html"))
        return fetch(tree, place, size)

    monkeypatch.setattr(ShareTree, "fetch", searching)
    office.crawl()
    assert seen[0] == [office.server.url + "a/budget.iso", office.server.url + "budget.txt"]
    assert office.find("budget sencha") == ["budget.txt"]
    office.write({"a/b/c.txt": "gyokuro"})
    assert office.crawl().changed == 1
    office.index.remove(office.server.location + "a/")
    assert office.find("gyokuro OR type:iso") == []
    office.crawl(contents=False)
    assert (office.find("sencha"), office.find("budget.txt")) == ([], ["budget.txt"])
