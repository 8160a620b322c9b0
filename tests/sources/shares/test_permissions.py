"""Does a share that follows each file's permissions show people just what Samba would let them read?"""

import random
import shutil

import pytest
from support.ftp_servers import public_folder
from support.intranet import answers, assert_same, pages
from support.samba_acls import EVERYONE, FULL, PASS, WRITE, acl_server, acl_setter, allow, deny, for_children, sid
from support.share_servers import require, share_server
from support.visitor import names, urls, write_files

import scova
from scova.search.retrievers.names import browse
from scova.store.lists.pins import add_pin

HR, STAFF, INTERNS, ALICE, UNKNOWN = map(sid, range(1101, 1106))
MAPPING = [f"{HR}=hr", f"{STAFF}=staff", f"{INTERNS}=interns", f"{ALICE}=user:alice", "Everyone=*"]


class Share:
    def __init__(self, server, root, set_acl):
        self.server, self.root, self.set_acl = server, root, set_acl

    def fill(self, acls):
        """Paths that end in a slash are folders."""
        write_files(self.root, {path: f"sencha {path}" for path in acls if not path.endswith("/")})
        for path, entries in acls.items():
            self.set_acl(path, *entries)

    def crawl(self, index, below="", **settings):
        location = self.server.location + below
        crawled = index.crawl(location, **self.server.settings | {"permissions": MAPPING} | settings)
        return next(source for source in crawled.sources if source.location == location)


@pytest.fixture(scope="module")
def samba():
    require("smb")
    with public_folder() as root, acl_server(root) as server, acl_setter(server) as set_acl:
        yield Share(server, root, set_acl)


@pytest.fixture
def share(samba):
    for path in samba.root.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    samba.set_acl("", allow(EVERYONE))
    return samba


def found(index, *groups):
    return names(index.snapshot().for_groups(groups), "sencha")


def test_the_first_entry_that_names_a_person_decides(share, index):
    share.fill(
        {
            "all.txt": [allow(EVERYONE)],
            "hr.txt": [allow(HR, FULL), allow(UNKNOWN)],
            "no-interns.txt": [deny(INTERNS), allow(STAFF)],
            "but-alice.txt": [allow(ALICE), deny(STAFF), allow(EVERYONE)],
            "read-only.txt": [deny(STAFF, WRITE), allow(STAFF), for_children(deny(STAFF))],
            "drop-box.txt": [allow(STAFF, WRITE), for_children(allow(STAFF))],
            "locked.txt": [deny(EVERYONE), allow(HR)],
            "doubtful.txt": [deny(UNKNOWN), allow(HR)],
            "nobodys.txt": [],
        }
    )
    source = share.crawl(index)
    assert names(index.snapshot().public(), "sencha") == found(index, "students") == []
    assert found(index, "*") == ["all.txt", "but-alice.txt"]
    assert found(index, "hr") == ["hr.txt"]
    assert found(index, "*", "staff") == ["all.txt", "no-interns.txt", "read-only.txt"]
    assert found(index, "staff", "interns", "user:alice") == ["but-alice.txt", "read-only.txt"]
    assert len(names(index.snapshot(), "sencha")) == 9
    assert source.notes == [f"nobody finds 1 files and folders that deny SIDs with no mapping: {UNKNOWN} (1)"]

    # The mapping and the groups apply with no crawl.
    index.save(share.server.location, permissions=[*MAPPING, f"{UNKNOWN}="])
    assert found(index, "hr") == ["doubtful.txt", "hr.txt"]
    index.save(share.server.location, groups="employees")
    assert (found(index, "hr"), found(index, "employees", "*")) == ([], ["all.txt", "but-alice.txt"])


def test_a_folder_guards_its_name_and_all_below_it(share, index):
    open_to_all = [allow(EVERYONE)]
    share.fill(
        {
            "home/": [allow(ALICE)],
            "home/a/": open_to_all,
            "home/a/diary.txt": open_to_all,
            "projects/": [allow(EVERYONE, PASS)],
            "projects/hr/": [allow(HR)],
            "projects/hr/plan.txt": open_to_all,
            "projects/hr/pay.zip": [allow(ALICE)],
        }
    )
    share.crawl(index)
    assert (found(index, "*"), found(index, "*", "user:alice")) == ([], ["diary.txt"])
    view, url = index.snapshot().for_groups(["*", "hr"]), share.server.url
    assert urls(view, "kind:folder OR *.zip OR diary") == [url + "projects/hr/"]
    assert [hit.title for hit in browse(view, url + "projects/hr/").entries] == ["plan.txt"]
    assert browse(view, url + "home/") is browse(view, url + "home/a/") is None

    inner = scova.Index(index.folder.parent / "inner")
    share.crawl(inner, "home/a/")
    assert (found(inner, "*"), found(inner, "*", "user:alice")) == ([], ["diary.txt"])


def test_a_refresh_picks_up_a_change_of_permissions_alone(share, index, fetched):
    share.fill({"a/": [allow(EVERYONE)], "a/plan.txt": [allow(HR)], "memo.txt": [allow(HR)]})
    (share.root / "copy.txt").write_text("sencha memo.txt")
    share.set_acl("copy.txt", allow(STAFF))
    share.crawl(index, permissions=[], groups="hr,staff")
    index.save(share.server.location, permissions=MAPPING)
    assert found(index, "hr") == []
    share.crawl(index)
    assert (found(index, "hr"), found(index, "staff")) == (["memo.txt", "plan.txt"], ["copy.txt"])
    fetched.clear()
    share.set_acl("memo.txt", allow(STAFF))
    share.set_acl("a/", deny(HR), allow(EVERYONE))
    share.crawl(index)
    assert (found(index, "hr"), found(index, "staff"), fetched) == ([], ["copy.txt", "memo.txt"], [])
    index.reindex()
    assert found(index, "staff") == ["copy.txt", "memo.txt"]


def test_a_file_whose_permissions_cannot_be_read_is_shown_to_nobody(share, index):
    share.fill({"open.txt": [allow(EVERYONE)], "secret.txt": [allow(EVERYONE, 0x100081), allow(HR)]})
    with acl_server(share.root, lines=()) as server:
        source = Share(server, share.root, None).crawl(index)
    assert names(index.snapshot(), "sencha") == ["open.txt", "secret.txt"]
    assert found(index, "*", "hr") == ["open.txt"]
    assert "secret.txt (access denied) could not be read" in source.notes[0]


def test_unix_permissions_count_too(root, index):
    require("smb")
    write_files(root, dict.fromkeys(["all.txt", "team.txt", "not-team.txt"], "sencha"))
    for name, mode in (("all.txt", 0o644), ("team.txt", 0o640), ("not-team.txt", 0o604)):
        shutil.chown(root / name, "daemon", 4321)
        (root / name).chmod(mode)
    with share_server("smb", root) as server:
        Share(server, root, None).crawl(index, permissions={"S-1-22-2-4321": "team", "Everyone": "*"})
    assert (found(index, "*"), found(index, "*", "team")) == (["all.txt", "not-team.txt"], ["all.txt", "team.txt"])


def may_read(entries, sids):
    return next((kind is allow(who)[0] for kind, who, _, _ in entries if who in sids), False)


@pytest.mark.parametrize("seed", range(2))
def test_a_person_gets_the_answers_of_a_share_that_holds_only_what_they_may_read(share, index, tmp_path, seed):
    chooser, url, known = random.Random(seed), share.server.url, [HR, STAFF, INTERNS]
    acls, files = {}, {}
    # Each batch has its own words and mostly its own readers, and shares its folders with the others.
    for _ in range(6):
        usual = [rule(who) for rule, who in zip([deny, allow, allow], chooser.sample(known, 3), strict=True)]
        usual = chooser.sample(usual, chooser.randint(1, 3))
        batch = pages(chooser, url + (top := chooser.choice(["", "", "old/"])), 14, [url + it for it in files][-30:])
        for path, text in batch.items():
            files[top + path] = text
            acls[top + path] = usual if chooser.random() < 0.8 else [allow(chooser.choice(known))]
    folders = {path[: at + 1] for path in files for at, letter in enumerate(path) if letter == "/"}
    acls |= {it: [deny(chooser.choice(known))] * (chooser.random() < 0.2) + [allow(EVERYONE)] for it in sorted(folders)}
    write_files(share.root, files)
    for path, entries in acls.items():
        share.set_acl(path, *entries)
    public = write_files(tmp_path / "public", pages(chooser, "https://www.test/", 15))
    pinned = chooser.sample(sorted(files), 8)

    def build(index, **settings):
        index.save(public, base_url="https://www.test/")
        index.save(share.server.location, permissions=MAPPING, **share.server.settings | settings)
        index.crawl()
        for path in pinned:
            add_pin(index.folder, "pinned", url + path)
        return index.snapshot()

    snapshot = build(index)
    for number, person in enumerate([{HR: "hr"}, {STAFF: "staff", INTERNS: "interns"}]):
        closed = [path for path, entries in acls.items() if not may_read(entries, {EVERYONE, *person})]
        assert 5 < len(closed) < len(files) - 5
        exclude = [f"/{path}" + "$" * (not path.endswith("/")) for path in closed]
        twin = build(scova.Index(tmp_path / f"twin{number}"), exclude=exclude)
        view = snapshot.for_groups(["*", *person.values()])
        assert_same(answers(view, random.Random(seed)), answers(twin, random.Random(seed)))
        for folder in ["", *folders]:
            assert browse(view, url + folder) == browse(twin, url + folder), folder
