"""Does an accident to the index's folder, or an interruption, end in the right advice and no loss?"""

import asyncio
import errno
import os
import sqlite3

import pytest
from support.site import BASE_URL, paths

import scova
from scova.indexing.attempts import read_around_failures
from scova.indexing.fetched import Fetched, Unreadable
from scova.indexing.reading import Selectors, read_batch
from scova.processes.workers import Workers


@pytest.mark.parametrize("accident", [os.unlink, lambda path: os.truncate(path, 0)])
def test_a_lost_catalog_is_named_by_every_writer_and_not_made_anew(site, accident):
    site.page("/tea", "<p>tea")
    index = site.crawl()
    accident(next(index.folder.rglob("catalog.sqlite")))
    for call in (index.reindex, lambda: index.remove(BASE_URL + "tea.html"), index.crawl):
        with pytest.raises(scova.StorageError, match="remove its source and crawl it again"):
            call()
    index.remove(site.root)
    assert site.crawl().search("tea").total == 1


def test_a_catalog_that_may_not_be_opened_is_not_called_damaged(site, monkeypatch):
    site.page("/tea", "<p>tea")
    index, connect = site.crawl(), sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path, **options: connect(site.root, **options))
    (message,) = index.verify()
    assert "check its permissions" in message
    assert "remove" not in message.replace(str(site.root), "")


def test_the_manifest_of_another_program_is_left_alone(site):
    site.page("/tea", "<p>tea")
    (site.index.folder / "sources").mkdir(parents=True)
    manifest = site.index.folder / "manifest.json"
    manifest.write_text(theirs := '{"name": "Tea shop"}')
    for call in (site.crawl, site.index.reindex):
        with pytest.raises(scova.StorageError, match="choose another folder"):
            call()
    assert manifest.read_text() == theirs


def test_a_removal_that_was_cut_short_can_be_repeated(site, monkeypatch):
    site.page("/green", "<p>green tea")
    site.page("/black", "<p>black tea")
    index, url = site.crawl(), BASE_URL + "green.html"

    def interrupt(*paths):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", interrupt)
        index.remove(url)
    index.remove(url)
    assert paths(index.search("tea")) == ["/black.html"]
    with pytest.raises(scova.UsageError, match="neither a source nor a URL"):
        index.remove(url)


def test_a_commit_waits_for_a_reader_that_holds_the_manifest_as_on_windows(site, monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], os.replace

    def refuse_at_first(draft, target):
        if refusals:
            raise refusals.pop()
        replace(draft, target)

    monkeypatch.setattr(os, "replace", refuse_at_first)
    site.page("/tea", "<p>tea")
    assert (site.crawl().search("tea").total, refusals) == (1, [])


def test_an_unforeseen_error_on_one_page_costs_only_that_page(tmp_path):
    batch = [Fetched(url, b"<p>tea", "text/html") for url in (BASE_URL + "a", "no host", BASE_URL + "b")]

    async def read():
        with Workers(1) as workers:
            return await read_around_failures(workers, read_batch, batch, Selectors(), tmp_path, False)

    assert [isinstance(outcome, Unreadable) for _, outcome in asyncio.run(read())] == [False, True, False]


def test_running_out_of_open_files_names_the_limit(site, monkeypatch):
    def refuse(*given, **named):
        raise OSError(errno.EMFILE, "Too many open files")

    site.page("/tea", "<p>tea")
    index = site.crawl()
    monkeypatch.setattr("scova.columns.files.Mapping", refuse)
    with pytest.raises(scova.StorageError, match="ulimit -n"):
        index.search("tea")


def test_a_source_that_failed_to_turn_public_is_still_private_after_losing_the_manifest(site):
    site.page("/tea", "<p>tea")
    site.crawl(private=True)
    site.root.rename(site.root.with_name("away"))
    with pytest.raises(scova.CrawlError):
        site.crawl(private=False)
    (site.index.folder / "manifest.json").unlink()
    site.index.reindex()
    assert site.index.status().sources[0].private
