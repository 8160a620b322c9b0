"""Is a file server's outage told from its owner's closing, in the ways that only servers and listings have?"""

import random
from collections import Counter

import numpy as np
import pytest
from support.ftp_index import BASE_URL, listing_of, make_files, rows
from support.ftp_script import Script, scripted
from support.ftp_servers import ftp_server

from scova.errors import SourceError
from scova.sources.trees.file_tree import Gap
from scova.sources.trees.names.missing import missing_from, split_path
from scova.store.catalogs.entry_columns import Entries

FILES = [f"{folder}/report-{number:03}.pdf" for folder in ("a", "b") for number in range(100)]
WHOLE = listing_of(*FILES)


@pytest.mark.parametrize("line", [5, 150, -1])
@pytest.mark.parametrize("columns", [1, 20, -1, -5])
def test_a_listing_cut_in_the_middle_of_a_line_is_kept(imported, index, line, columns):
    before, lines = rows(imported(WHOLE)), WHOLE.splitlines()
    with pytest.raises(SourceError, match="stops in the middle of line"):
        imported("\n".join([*lines[:line], lines[line][:columns]]))
    assert rows(index) == before


def test_a_cut_listing_that_is_accepted_never_gives_half_a_name(imported, index):
    imported(WHOLE)
    imported(WHOLE[:-3], force=True)
    assert index.search("report-099*").total == 1
    assert index.crawl().entries == 201


@pytest.mark.parametrize("ending", ["", "\nftp> "])
def test_an_edited_listing_needs_no_last_line_end(imported, ending):
    imported(WHOLE)
    assert imported(listing_of(*FILES[1:], "b/zebra.pdf").rstrip() + ending).search("zebra.pdf").total == 1


def test_a_listing_that_shrinks_to_one_file_is_kept_but_a_new_exclude_is_no_loss(imported, index):
    names = [f"{number}.txt" for number in range(1000)]
    imported(listing_of(*names))
    with pytest.raises(SourceError, match="999 of 1,000"):
        imported(listing_of(names[0]))
    assert index.status().entries == 1000
    assert imported(listing_of(*names, "a.zip"), exclude=["*.txt"]).status().entries == 1


def test_a_folder_whose_mode_is_closed_has_not_lost_its_disk(imported, index):
    imported(listing_of(*FILES, "c/x"))
    line = "drwxr-xr-x 2 ftp ftp 4096 Jan  1  2001 a"
    listing = listing_of(*FILES[100:], "a/", "c/x").replace(line, line.replace("r-xr-x", "------"))
    with pytest.raises(SourceError, match="100 of 204 files and folders are now closed"):
        imported(listing)
    assert [hit.url for hit in index.search("report-000.pdf").hits] == [BASE_URL + "b/report-000.pdf"]


def test_kept_names_keep_their_encoding(imported, index):
    names = [f"资料/高等数学习题第{number}章.pdf" for number in range(100)]
    imported(listing_of(*names, "a.txt").encode("gbk"))
    with pytest.raises(SourceError):
        imported(listing_of("a.txt"))
    assert index.search("高等数学").total == 100


def test_each_real_server_tells_an_empty_folder_from_a_closed_one(index, root, server_name):
    make_files(root, *(f"pub/disk/{number}.iso" for number in range(200)), "pub/a.txt")
    with ftp_server(server_name, root) as server:

        def isos_after(alarm):
            with pytest.raises(SourceError, match=alarm):
                index.crawl()
            return index.search("*.iso").total

        index.crawl(server.source + "pub/")
        (root / "pub/disk").rename(root / "unmounted")
        (root / "pub/disk").mkdir()
        assert isos_after("/disk/ held 200 files and folders and is now empty") == 200
        (root / "pub/disk").rmdir()
        (root / "unmounted").rename(root / "pub/disk")
        (root / "pub").rename(root / "away")
        assert isos_after("looks like an outage") == 200
        (root / "away").rename(root / "pub")
        for folder, mode in (("pub/disk", 0), ("pub", 0), ("pub", 0o111)):
            (root / folder).chmod(mode)
            assert isos_after("now closed") == 0
            (root / folder).chmod(0o755)
            assert index.crawl().entries == 202


@pytest.mark.parametrize(
    ("login", "answer", "entries"),
    [(None, b"530 Login incorrect", 0), ("a:b", b"530 Login incorrect", 3), (None, b"530 Down for maintenance", 3)],
)
def test_a_password_closes_a_public_server_but_an_expired_login_is_an_outage(index, login, answer, entries):
    with scripted(Script) as server:
        index.crawl(server.url, **{"login": login} if login else {})
    refusing = type("Refusing", (Script,), {"PASS": lambda self, _: self.say(answer)})
    with scripted(refusing, server.port), pytest.raises(SourceError, match="530"):
        index.crawl()
    assert index.status().entries == entries


@pytest.mark.parametrize("seed", range(30))
def test_what_is_missing_agrees_with_a_walk_down_each_path(seed):
    chance = random.Random(seed)
    old = {
        b"".join(chance.choices([b"a/", b"b/"], k=chance.randrange(4))) + chance.choice([b"x", b"y"]) for _ in range(25)
    }
    folders = sorted({split_path(path)[0] for path in old} | {b""})
    filled = {b"", *chance.sample(folders, len(folders) // 2)}
    gaps = {it: Gap("", "", frozenset(chance.sample([b"a", b"b", b"x", b"y"], 2))) for it in chance.sample(folders, 2)}

    def root(path):
        steps = path.split(b"/")
        above = [b"".join(step + b"/" for step in steps[:depth]) for depth in range(len(steps))]
        depth = max(at for at, folder in enumerate(above) if folder in filled or folder in gaps)
        if above[depth] in gaps and steps[depth] not in gaps[above[depth]].seen:
            return above[depth]
        return above[depth + 1] if depth + 1 < len(above) else None

    entries = Entries.of([(split_path(path)[0], [(split_path(path)[1], 0, 1, 1)]) for path in sorted(old)])
    hashes = np.sort(Entries.of([(folder, []) for folder in filled]).folders.hashes())
    assert missing_from(entries, hashes, gaps).counts() == Counter(it for it in map(root, old) if it is not None)
