"""Is a backup a whole, ordinary index, whatever a writer does meanwhile?"""

import random
import shutil
import stat

import pytest
from support.formats import unpacked
from support.served import Served
from support.site import run_scova

import scova
from scova.errors import StorageError, UsageError
from scova.store import backup
from scova.store.manifest import is_outdated


def texts(index):
    return sorted((hit.url, hit.title) for hit in index.search("tea", 100, exact=True).hits)


def test_the_copy_has_the_lists_the_console_and_what_is_pending_and_is_closed_to_others(site, tmp_path):
    site.page("/tea", "<p>green tea")
    site.page("/hr/pay", "<p>tea allowance")
    index, copy = site.crawl(), tmp_path / "backups" / "monday"
    site.run("synonyms add", "tea", "chai", check=True)
    index.save(site.root, exclude="/hr/")
    (index.folder / "notes.txt").write_text("not Scova's")
    with Served(index.folder) as server:
        server.search("green")
        assert site.run("backup", copy, umask=0).returncode == 0
        secret = server.secret
    shutil.rmtree(index.folder)
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [copy, *copy.rglob("*")])
    assert not (copy / "notes.txt").exists() and scova.Index(copy).verify() == []
    with Served(copy) as server:
        assert (server.search("chai")["total"], server.secret) == (1, secret)


@pytest.mark.parametrize("step", ["_copy_file", "_frozen_view", "_copy_database"])
def test_crawls_between_its_steps_leave_a_copy_that_is_whole_and_catches_up(site, tmp_path, monkeypatch, step):
    chance, states, real = random.Random(step), [], getattr(backup, step)

    def edit_and_crawl():
        for number in chance.sample(range(12), 6):
            file = site.page(f"/{number}", f"<title>{chance.random()}</title><p>tea {'x' * len(states)} {number}")
            if chance.random() < 0.3:
                file.unlink()
        states.append(texts(site.crawl(force=True)))

    def interrupted(*arguments):
        if len(states) < 3:
            edit_and_crawl()
        return real(*arguments)

    edit_and_crawl()
    monkeypatch.setattr(backup, step, interrupted)
    site.index.backup(tmp_path / "copy")
    copy = scova.Index(tmp_path / "copy")
    assert len(states) > 1 and texts(copy) in states and copy.verify() == []
    assert all(copy.page(url).title == title for url, title in texts(copy))
    copy.crawl(force=True)
    assert texts(copy) == states[-1]


def test_a_source_that_is_removed_meanwhile_stays_closed_in_the_copy(site, tmp_path, monkeypatch):
    site.page("/tea", "<p>green tea")
    site.page("/hr/pay", "<p>tea allowance")
    site.crawl().crawl(site.root / "hr", private=True)
    real, removals = backup._copy_file, [site.root / "hr"]
    monkeypatch.setattr(
        backup, "_copy_file", lambda *paths: (removals and site.index.remove(removals.pop()), real(*paths))
    )
    site.index.backup(tmp_path / "copy")
    with Served(tmp_path / "copy") as server:
        assert server.search("tea")["total"] == 1
    assert len(scova.Index(tmp_path / "copy").status().sources) == 1


def test_it_replaces_nothing_and_leaves_nothing_when_it_fails(site, tmp_path):
    with pytest.raises(StorageError, match="there is no index"):
        site.index.backup(tmp_path / "copy")
    page = site.page("/tea", "<p>green tea")
    index = site.crawl()
    for target in (site.root, page, index.folder, index.folder / "inner"):
        with pytest.raises(UsageError, match=r"not an empty folder|inside the index"):
            index.backup(target)
    next(index.folder.rglob("*.columns")).unlink()
    with pytest.raises(StorageError, match="scova reindex"):
        index.backup(tmp_path / "copy")
    assert not (tmp_path / "copy").exists()
    index.reindex()
    (tmp_path / "copy/unfinished-backup/sources").mkdir(parents=True)
    assert index.backup(tmp_path / "copy") > 0 and texts(scova.Index(tmp_path / "copy")) == texts(index)


def test_an_older_index_is_copied_as_it_is(tmp_path):
    (tmp_path / "old").mkdir()
    old = unpacked("1-busy", tmp_path / "old")
    assert run_scova("backup", tmp_path / "copy", "--index", old.folder).returncode == 0
    assert is_outdated(old.folder) and is_outdated(tmp_path / "copy")
    assert {it.name for it in old.folder.rglob("*.columns")} == {
        it.name for it in (tmp_path / "copy").rglob("*.columns")
    }
    assert scova.Index(tmp_path / "copy").status().pages == old.status().pages > 0
