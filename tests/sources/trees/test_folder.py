"""Does a folder's index hold what may be shown, and follow the folder as it changes?"""

import os
import random
import shutil

import pytest
from support.site import BASE_URL, paths

import scova


def found(index, query):
    return sorted(paths(index.search(query, limit=100)))


def log(index):
    return {entry.url.removeprefix(BASE_URL): entry.reason for entry in index.log()}


def refresh(site, **settings):
    return site.index.crawl(site.root, **{"base_url": BASE_URL} | settings).sources[0]


def test_what_must_not_be_shown_is_found_neither_by_text_nor_by_name(site, tmp_path):
    site.page("/open.html", "<p>secret recipe")
    site.page("/.secret.html", "<p>secret one")
    site.page("/~$secret.docx", "Word's lock file")
    site.page("/.git/secret.html", "<p>secret two")
    site.page("/secret-draft.html", '<meta name="ROBOTS" content="noindex"><p>secret three')
    site.page("/drafts/secret.html", "<p>secret four")
    site.page("/drafts/secret.zip", "")
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/secret.html").write_text("<p>secret five")
    (site.root / "secret-file.html").symlink_to(tmp_path / "elsewhere/secret.html")
    (site.root / "secret-folder").symlink_to(tmp_path / "elsewhere")
    (site.root / "secret-git").symlink_to(site.root / ".git")
    index = site.crawl(exclude=["/drafts/"])
    assert found(index, "secret") == ["/open.html"]
    assert log(index) == {
        "drafts/": "excluded",
        "secret-draft.html": "noindex",
        "secret-file.html": "outside",
        "secret-folder": "outside",
    }


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_loops_dangling_links_and_pipes_do_not_stop_the_walk(site):
    site.page("/v2/tea.html", "<p>tea")
    (site.root / "latest").symlink_to("v2")
    (site.root / "v2/up").symlink_to("..")
    (site.root / "gone.html").symlink_to("nothing.html")
    os.mkfifo(site.root / "pipe.html")
    index = site.crawl()
    assert found(index, "tea") == ["/latest/tea.html"]
    assert found(index, "tea path:/v2/") == ["/v2/tea.html"]
    assert log(index) == {"gone.html": "not-found"}


@pytest.mark.skipif(os.name == "nt", reason="needs the right to make links")
def test_a_real_file_is_the_hit_before_any_link_to_it(site):
    site.page("/english/tea.html", "<p>tea")
    (site.root / "a.html").symlink_to("english/tea.html")
    (site.root / "z").symlink_to("english")
    assert found(site.crawl(), "tea") == ["/english/tea.html"]


def test_urls_are_file_urls_until_a_base_url_is_given(site):
    file = site.page("/città 100%/a#b.HTML", "<p>tea")
    site.index.crawl(site.root)
    assert [hit.url for hit in site.index.search("tea").hits] == [file.as_uri()]
    site.index.crawl(site.root, base_url="https://example.org/docs")
    hits = site.index.search("tea").hits
    assert [hit.url for hit in hits] == ["https://example.org/docs/citt%C3%A0%20100%25/a%23b.HTML"]


def test_an_index_inside_the_folder_is_not_indexed(site):
    site.page("/tea.html", "<p>tea")
    index = scova.Index(site.root / "scova-index")
    index.crawl(site.root)
    (site.root / "scova-index/notes.txt").write_text("tea")
    assert index.crawl().sources[0].changed == 0
    assert (index.search("tea").total, index.search("manifest").total) == (1, 0)


def test_patterns_are_held_against_the_path_under_the_folder(site):
    for name in ("guide/a", "guide/old/b", "news/c"):
        site.page(name, f"<p>tea {name}")
    site.index.crawl(site.root, include=["/guide/"], exclude=[site.root.name, f"{site.root}/guide/old/"])
    assert [hit.url for hit in site.index.search("tea").hits] == [(site.root / "guide/a.html").as_uri()]


def test_a_refresh_reads_only_what_changed(site):
    files = [site.page(f"/{number}.html", f"<p>green tea {number}") for number in range(4)]
    archive = site.page("/oolong.zip", b"PK")
    assert refresh(site).changed == 4
    assert found(site.index, "oolong") == ["/oolong.zip"]
    assert refresh(site).changed == 0

    before = files[0].stat()
    site.page("/0.html", "<p>black tea 0")
    os.utime(files[0], ns=(before.st_atime_ns, before.st_mtime_ns))
    files[1].unlink()
    archive.unlink()
    site.page("/2.html", '<meta name="robots" content="none"><p>green tea')
    assert refresh(site).changed == 1
    assert [found(site.index, word) for word in ("green", "black", "oolong")] == [["/3.html"], ["/0.html"], []]


def test_all_is_kept_when_most_of_it_vanishes_until_the_owner_insists(site):
    for number in range(8):
        site.page(f"/manual/{number}.html", f"<p>tea {number}")
    site.page("/manual/oolong.zip", b"PK")
    site.page("/index.html", "<p>tea")
    refresh(site)
    shutil.rmtree(site.root / "manual")
    with pytest.raises(scova.SourceError, match="8 of 9 pages vanished"):
        refresh(site)
    assert (site.index.search("tea").total, site.index.search("oolong").total) == (9, 1)
    assert not refresh(site, force=True).notes
    assert (site.index.search("tea").total, site.index.search("oolong").total) == (1, 0)


def test_pages_that_moved_or_are_now_excluded_have_not_vanished(site):
    for number in range(8):
        site.page(f"/old/{number}.html", f"<p>tea {number}")
    site.page("/index.html", "<p>tea")
    refresh(site)
    (site.root / "old").rename(site.root / "new")
    assert not refresh(site).notes
    assert found(site.index, "tea") == ["/index.html", *(f"/new/{number}.html" for number in range(8))]
    assert not refresh(site, exclude=["/new/"]).notes
    assert found(site.index, "tea") == ["/index.html"]


def test_a_folder_that_is_gone_is_an_error_and_keeps_its_pages(site):
    site.page("/tea.html", "<p>tea")
    index = site.crawl()
    shutil.rmtree(site.root)
    with pytest.raises(scova.SourceError, match="cannot read"):
        index.crawl()
    assert found(index, "tea") == ["/tea.html"]


def test_a_subfolder_that_cannot_be_listed_keeps_its_pages(site, monkeypatch):
    site.page("/locked/tea.html", "<p>tea")
    site.page("/index.html", "<p>welcome")
    refresh(site)
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith("locked"):
            raise OSError(5, "Input/output error")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert "locked could not be read" in refresh(site).notes[0]
    assert (found(site.index, "tea"), log(site.index)) == (["/locked/tea.html"], {"locked/": "unreadable"})


def test_copies_and_redirects_lead_to_one_hit(site):
    site.page("/tea.html", "<title>Tea</title><p>tea")
    site.page("/a-copy.html", "<title>Tea</title><p>tea")
    site.page("/p.html", '<link rel="canonical" href="tea.html"><title>Tea</title><p class="print">tea')
    site.page("/old.html", '<meta http-equiv="refresh" content="0; url=tea.html"><p>Moved to tea')
    site.page("/other.html", '<link rel="canonical" href="tea.html"><p>tea and cakes')
    index = site.crawl()
    assert found(index, "tea") == ["/other.html", "/tea.html"]
    assert {index.page(BASE_URL + name).url for name in ("a-copy.html", "p.html", "old.html")} == {
        BASE_URL + "tea.html"
    }


def test_after_any_edits_each_distinct_body_is_found_at_its_shortest_url(site):
    chance, bodies = random.Random(3), {}
    for _ in range(6):
        for name in chance.sample(["/a.html", "/bb.html", "/z.html", "/d/a.html", "/d/e/f.html", "/long-name.html"], 3):
            if name in bodies and len(bodies) > 2 and chance.random() < 0.4:
                del bodies[name]
                (site.root / name[1:]).unlink()
            else:
                bodies[name] = f"<p>tea {chance.choice(['green', 'black', 'white'])}"
                site.page(name, bodies[name])
        shortest = {body: name for name, body in sorted(bodies.items(), key=lambda it: (len(it[0]), it[0]))[::-1]}
        assert found(site.crawl(), "tea") == sorted(shortest.values())
