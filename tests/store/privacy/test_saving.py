"""A setting that hides something does so when it is saved or read, and all that is saved lasts."""

import subprocess
import sys

import pytest
from support.http import Reply, Server, links
from support.served import Served
from support.visitor import names, visitors_view, write_files, write_listing

import scova
from scova.sources.settings.saving import apply_config, saved_sources
from scova.store.privacy.pending import read_pending
from scova.store.writer import exclusive

FILES = {"menu.html": "<p>tea for all", "drafts/plan.html": "<p>tea plan", "drafts/tea-plan.zip": "PK"}


@pytest.fixture
def index(site):
    write_files(site.root, FILES)
    return site.crawl()


def cron(index):
    return exclusive(index.folder, "crawl")


@pytest.mark.parametrize(
    ("settings", "left"),
    [({"private": True}, []), ({"exclude": "/drafts/"}, ["menu.html"]), ({"include": "*.zip"}, ["tea-plan.zip"])],
)
def test_a_crawl_that_must_wait_still_hides(site, index, settings, left):
    with cron(index), pytest.raises(scova.IndexBusyError, match="saved"):
        index.crawl(site.root, **settings)
    assert names(visitors_view(index), "tea") == left
    index.crawl()
    assert names(visitors_view(index), "tea") == left
    assert not read_pending(index.folder)


def test_a_source_that_is_removed_during_a_crawl_is_gone_and_can_start_anew(site, index):
    with cron(index):
        index.remove(site.root)
        assert (index.status().sources, index.search("tea").total, list(index.log())) == ((), 0, [])
        assert index.page("https://site.test/menu.html") is None
        assert saved_sources(index.folder) == []
        index.save(site.root, exclude="menu")
        assert index.search("tea").total == 0
    index.crawl()
    assert names(index.snapshot(), "tea") == ["plan.html", "tea-plan.zip"]
    assert index.status().sources[0].base_url is None


def test_a_queued_crawl_does_not_bring_a_removed_source_back(site, index):
    index.remove(site.root)
    assert index.crawl(str(site.root), only_saved=True).sources == index.status().sources == ()


def test_urls_that_are_removed_during_a_crawl(index, tmp_path):
    listing = write_listing(tmp_path / "list.txt", ["a/tea-one.zip", "ab/tea-two.zip"])
    index.crawl(listing, base_url="ftp://files.test/")
    with cron(index):
        for url in (
            "https://site.test/drafts/plan.html",
            "https://site.test/drafts/tea-plan.zip",
            "ftp://files.test/a",
        ):
            index.remove(url)
        with pytest.raises(scova.UsageError, match="neither"):
            index.remove("https://site.test/nothing.html")
    assert names(index.snapshot(), "tea") == ["menu.html", "tea-two.zip"]
    assert index.page("https://site.test/drafts/plan.html") is None
    index.crawl(listing)
    assert names(index.snapshot(), "tea") == ["menu.html", "tea-one.zip", "tea-two.zip"]
    assert not read_pending(index.folder)


def test_what_is_saved_during_its_own_crawl_outlasts_it(tmp_path):
    index = scova.Index(tmp_path / "index")
    with Server() as web:

        def save_meanwhile(request):
            index.save(web.url("/"), exclude="/plan")
            index.save(web.url("/"), private=True, rate=500)
            return Reply(body="<p>tea plan")

        web.page("/", "<p>tea " + links("/plan"))
        web.route("/plan", save_meanwhile)
        assert index.crawl(web.url("/")).sources[0].private
    assert (index.search("tea").total, visitors_view(index).sources) == (1, ())
    index.save(web.url("/"), private=False)
    with pytest.raises(scova.CrawlError):
        index.crawl()
    assert index.search("tea").total == 1
    assert index.status().sources[0].settings == {"exclude": ["/plan"], "rate": 500}


def test_a_source_opens_only_after_a_crawl(site, index):
    site.crawl(private=True)
    index.save(site.root, private=False)
    assert index.status().sources[0].private and not visitors_view(index).sources
    assert not index.crawl().sources[0].private and visitors_view(index).sources


@pytest.mark.parametrize(("line", "total"), [("private = true", 0), ('exclude = ["/drafts/"]', 1)])
def test_the_settings_file_applies_before_the_first_request(index, tmp_path, line, total):
    (tmp_path / "scova.toml").write_text(f'[[source]]\nlocation = "site"\n{line}\n')
    with cron(index), Served(index.folder, cwd=tmp_path) as server:
        assert server.search("tea")["total"] == total


def test_the_settings_file_applies_when_another_source_is_crawled(index, tmp_path):
    (tmp_path / "scova.toml").write_text('[[source]]\nlocation = "site"\nprivate = true\n')
    index.crawl(
        write_listing(tmp_path / "list.txt", ["a.zip"]), base_url="ftp://f.test/", config=tmp_path / "scova.toml"
    )
    assert names(visitors_view(index), "tea") == []


def test_an_edit_lasts_until_the_settings_file_changes_that_setting(site, index, tmp_path):
    config = tmp_path / "scova.toml"
    config.write_text('[[source]]\nlocation = "site"\nprivate = false\nexclude = ["a"]\n')
    apply_config(index.folder, config)
    index.save(site.root, private=True, exclude="/drafts/")
    apply_config(index.folder, config)
    assert index.crawl(config=config).sources[0].settings == {"private": True, "exclude": ["/drafts/"]}
    config.write_text('[[source]]\nlocation = "site"\nprivate = false\nexclude = ["b"]\n')
    apply_config(index.folder, config)
    assert index.status().sources[0].settings == {"private": True, "exclude": ["b"]}


def test_saving_loads_no_numpy_and_shows_no_login(tmp_path):
    program = """if True:
        import sys, scova
        index = scova.Index(sys.argv[1])
        index.save("https://wiki.test/", login="anna:sesame", drop="nav")
        print(index.status().to_json(), "numpy" in sys.modules)
    """
    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path / "index"], text=True)
    assert "'private': True" in printed and "sesame" not in printed and printed.endswith("False\n")
    holders = [path for path in (tmp_path / "index").iterdir() if b"sesame" in path.read_bytes()]
    assert [path.stat().st_mode & 0o777 for path in holders] == [0o600]


def test_a_new_pattern_that_replaces_another_is_warned_of(tmp_path, caplog):
    (site := tmp_path / "site").mkdir()
    (site / "a.txt").write_text("tea")
    index = scova.Index(tmp_path / "index")
    for exclude in (["/hr/"], ["/hr/", "/old/"], ["/hr/"]):
        index.crawl(site, exclude=exclude)
    assert not caplog.text
    index.crawl(site, exclude=["/drafts/"])
    assert "no longer excludes '/hr/'" in caplog.text
