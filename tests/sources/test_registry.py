"""Is a kind of source one file and one row of the table?"""

import re
import subprocess
import sys
from concurrent.futures import Future
from pathlib import Path

import pytest
from support.visitor import urls, visitors_view

import scova
from scova.sources.kinds import KINDS, SourceKind
from scova.sources.trees.file_tree import Gap
from scova.sources.trees.names.collect import collect_names
from scova.sources.trees.servers.documents import collect_documents
from scova.sources.trees.servers.tree import ListedFolder, ServerTree
from scova.store.catalogs.entry_columns import EntryKind

PACKAGE = Path(scova.__file__).parent
# By folder, each file's content; None for a folder that is closed.
MEMOS = {}


class MemoTree(ServerTree):
    def walk(self, walker):
        walker.found(ListedFolder(b"", [(folder[:-1], EntryKind.FOLDER, -1, -1) for folder in MEMOS]))
        for folder in filter(walker.enters, MEMOS):
            if MEMOS[folder] is None:
                self.gaps[folder] = Gap("forbidden", "access denied")
            else:
                files = [(name, EntryKind.FILE, len(text), 1) for name, text in MEMOS[folder].items()]
                walker.found(ListedFolder(folder, files))

    def fetch(self, place, size_bytes):
        (folder, name), body = place.split(b"/"), Future()
        body.set_result(MEMOS[folder + b"/"][name])
        return body


async def read_memos(job):
    await collect_documents(job, MemoTree(job.source))


async def name_memos(job):
    await collect_names(job, MemoTree(job.source))


@pytest.fixture
def index(tmp_path):
    with scova.Index(tmp_path / "index") as index:
        yield index


@pytest.mark.parametrize("reads", [True, False])
def test_a_new_kind_is_crawled_searched_and_refreshed_under_the_policy(index, monkeypatch, reads):
    collector = f"{__name__}:{'read_memos' if reads else 'name_memos'}"
    kind = SourceKind("memo", collector, schemes=("memo",), has_pages=reads, names_its_pages=reads)
    monkeypatch.setitem(KINDS, "memo", kind)
    monkeypatch.setitem(MEMOS, b"news/", {b"tea.txt": b"tea from Uji", b"tea.zip": b"PK", b"rota.md": b"# Rota"})
    monkeypatch.setitem(MEMOS, b"hr/", {b"tea-pay.txt": b"tea tasters earn more"})
    news, pay = ["memo://office/news/tea.txt", "memo://office/news/tea.zip"], ["memo://office/hr/tea-pay.txt"]

    assert index.crawl("memo://Office").sources[0].kind == "memo"
    assert urls(visitors_view(index), "tea") == pay + news
    assert urls(visitors_view(index), "uji") == (news[:1] if reads else [])

    monkeypatch.setitem(MEMOS, b"hr/", None)
    assert "now closed" in " ".join(index.crawl().sources[0].notes)
    assert urls(visitors_view(index), "tea") == news

    index.crawl("memo://office/news/", private=True)
    assert urls(visitors_view(index), "tea") == []


def test_the_table_loads_no_collector_and_no_numpy():
    code = "import sys, scova.sources.kinds; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in loaded if name.startswith(("numpy", "scova.sources."))] == ["scova.sources.kinds"]


def names_a_kind(line):
    """A hit has a kind too, and one of those is also called "folder"."""
    name = rf"""["'](?:{"|".join(KINDS)})["']"""
    kind = r"""(?<!hit\.)\bkind\b["'\]]*"""
    compared = rf"{kind}\s*(?:[=!]=|(?:not )?in)\s*[(\[{{]?(?:\S+, )*{name}|{name}\s*[=!]=\s*[\w.]*{kind}"
    return re.search(rf"{compared}|KINDS\[{name}|\.kind\s*[=!]=\s*WEB|match .*source\.kind", line) is not None


@pytest.mark.parametrize(
    "line",
    ['if source.kind == "web":', "{% if it.kind not in ('smb', 'ftp') %}", '"warc" != entry.kind', 'KINDS["folder"]'],
)
def test_a_kinds_name_would_be_noticed(line):
    assert names_a_kind(line)


def test_only_the_table_knows_a_kind_by_name():
    files = [path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".html", ".js")]
    lines = ((path, line) for path in files for line in path.read_text("utf-8").splitlines() if "kind" in line.lower())
    assert [f"{path.relative_to(PACKAGE)}: {line.strip()}" for path, line in lines if names_a_kind(line)] == []
