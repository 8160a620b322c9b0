"""A view of overlapping sources answers as a twin does that holds each visible URL once, and no other."""

import random

import pytest
from support.visitor import names, urls, visitors_view, write_files, write_listing

import scova
from scova.search.assist.complete import completions
from scova.search.engine import search
from scova.search.retrievers.names import browse
from scova.search.retrievers.structure.select import select
from scova.store.privacy.patterns import Patterns
from scova.store.writer import exclusive

FOLDERS = ["", "hr/", "hr/pay/", "hrm/", "città 1/", "città 1/old/"]
WORDS = ["almond", "bergamot", "cardamom", "dandelion", "elderberry", "fennel", "ginseng", "hibiscus", "juniper"]
EXCLUDES = ["/hr/", "old/", "*.zip", "/città 1/", "/h*/*n", "berry", "/*/*.html$", "pay"]
SITE, SERVER = "site.test/", "ftp://files.test/"


def draw(chooser):
    """Files that each have a word of their own, and the folders that are sources, with whether each is private."""
    paths = [f"{folder}tea-{{}}.{ending}" for folder in FOLDERS for ending in ("html", "zip")]
    words = chooser.sample([a + b[:3] for a in WORDS for b in WORDS], len(paths))
    roots = {"": False} | {root: chooser.random() < 0.5 for root in chooser.sample(FOLDERS[1:], 3)}
    files = {path.format(word): word for path, word in zip(paths, words, strict=True)}
    return files, dict(chooser.sample(list(roots.items()), len(roots)))


def may_see(path, roots, exclude, *, is_visitor):
    """Only the source of the top folder has the exclude."""
    covering = [root for root in roots if path.startswith(root)]
    if is_visitor and any(roots[root] for root in covering):
        return False
    return any(root or Patterns(exclude=exclude).allows("/" + path) for root in covering)


def assert_alike(snapshot, twin, words):
    for query in ["tea", "*.zip", "tea*.html", "type:zip", "kind:page", *words, *(word[:-2] + "q" for word in words)]:
        assert names(snapshot, query) == names(twin, query), query
        found, expected = (search(it, query, facets=True) for it in (snapshot, twin))
        assert (found.total, found.suggestion) == (expected.total, expected.suggestion), query
        assert all(found.facets.get(it) == expected.facets.get(it) for it in ("kind", "type")), query
    for word in words:
        assert sorted(completions(snapshot, word[:4], 50)) == sorted(completions(twin, word[:4], 50)), word


@pytest.mark.parametrize("seed", range(4))
def test_folders(tmp_path, seed):
    chooser = random.Random(seed)
    files, roots = draw(chooser)
    texts = {path: f"<title>{word}</title><p>tea with {word}" for path, word in files.items()}
    share, index = write_files(tmp_path / "share", texts), scova.Index(tmp_path / "index")
    for root, private in roots.items():
        index.save(
            share / root,
            private=private,
            base_url=chooser.choice(["", f"http://{SITE}{root}", f"https://{SITE}{root}"]),
        )
    index.crawl()
    exclude = [chooser.choice(EXCLUDES)]
    with exclusive(index.folder, "crawl"):
        index.save(share, exclude=exclude)
    twins = scova.Index(tmp_path / "twins")
    for is_visitor in (False, True):
        kept = {path: text for path, text in texts.items() if may_see(path, roots, exclude, is_visitor=is_visitor)}
        (tmp_path / str(is_visitor)).mkdir()
        twins.save(write_files(tmp_path / str(is_visitor), kept))
    for snapshot, source in zip((index.snapshot(), visitors_view(index)), twins.crawl().sources, strict=True):
        twin = twins.snapshot([source.id])
        assert_alike(snapshot, twin, files.values())
        assert select(snapshot, "p", 0).total == select(twin, "p", 0).total


@pytest.mark.parametrize("seed", range(12))
def test_listings(tmp_path, seed):
    chooser = random.Random(seed)
    files, roots = draw(chooser)
    index, paths = scova.Index(tmp_path / "index"), [*files, *FOLDERS[1:]]
    for number, (root, private) in enumerate(roots.items()):
        own = [path.removeprefix(root) for path in paths if path.startswith(root)]
        index.crawl(
            write_listing(tmp_path / f"{number if root else 'top'}.txt", own), base_url=SERVER + root, private=private
        )
    exclude = [chooser.choice(EXCLUDES)]
    index.save(tmp_path / "top.txt", exclude=exclude)
    for is_visitor, snapshot in ((False, index.snapshot()), (True, visitors_view(index))):
        kept = [path for path in files if may_see(path, roots, exclude, is_visitor=is_visitor)]
        assert urls(snapshot, "tea") == sorted(SERVER + path for path in kept)
        twin = scova.Index(tmp_path / f"twin{is_visitor}")
        twin.crawl(write_listing(tmp_path / "twin.txt", [*kept, "zzz"]), base_url=SERVER)
        assert_alike(snapshot, twin.snapshot(), files.values())
        for folder in FOLDERS:
            listed = browse(snapshot, SERVER + folder)
            shown = [folder + hit.title for hit in (listed.entries if listed else ()) if hit.kind == "file"]
            assert sorted(shown) == sorted(path for path in kept if path.rpartition("tea-")[0] == folder)
            if is_visitor and any(private and folder.startswith(root) for root, private in roots.items()):
                assert listed is None
                assert SERVER + folder not in urls(snapshot, "kind:folder")
