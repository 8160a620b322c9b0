"""Are documents found like pages, and does a bad one cost only itself?"""

import asyncio
import errno
import os

import pytest
from support.documents import docx, opendocument, paragraph, pdf, pptx, xlsx
from support.site import BASE_URL, paths

from scova.indexing import attempts
from scova.processes.workers import Workers
from scova.sources import job
from scova.sources.settings.source import Source
from scova.store.catalogs.catalog import Catalog


@pytest.fixture(scope="module")
def index(module_site):
    files = {
        "a.pdf": pdf([["Preface"], ["Notes on green", "tea leaves"], ["这里说明查询的语", "法和用法"]], "Handbook"),
        "b.docx": docx(paragraph("sencha")),
        "c.pptx": pptx([{"title": "oolong"}]),
        "d.xlsx": xlsx('<row><c t="s"><v>0</v></c></row>', ["matcha"]),
        "e.odt": opendocument("<office:text><text:p>assam</text:p></office:text>"),
        "f.md": "# Notes\n\n[darjeeling](x.html)",
        "g.txt": "rooibos",
        "torn-report.pdf": b"%PDF-1.4 and no more",
        "huge-atlas.pdf": bytes(200_000),
    }
    for name, content in files.items():
        module_site.page(name, content)
    return module_site.crawl(max_body_bytes=100_000)


@pytest.mark.parametrize(
    ("word", "name"),
    [
        ("sencha", "b.docx"),
        ("oolong", "c.pptx"),
        ("matcha", "d.xlsx"),
        ("assam", "e.odt"),
        ("darjeeling", "f.md"),
        ("rooibos", "g.txt"),
    ],
)
def test_each_kind_is_found_by_its_text_and_type(index, word, name):
    (hit,) = index.search(f"{word} type:{name.partition('.')[2]}").hits
    assert (hit.url, hit.kind) == (BASE_URL + name, "document")
    assert word in (hit.title + hit.snippet)


@pytest.mark.parametrize(("query", "page"), [('"green tea"', 2), ('"语法"', 3)])
def test_a_phrase_broken_across_lines_leads_to_its_page_of_the_pdf(index, query, page):
    (hit,) = index.search(query).hits
    assert (hit.title, hit.section_url) == ("Handbook", f"{BASE_URL}a.pdf#page={page}")


@pytest.mark.parametrize(
    ("word", "name", "reason"), [("torn", "torn-report", "unreadable"), ("atlas", "huge-atlas", "too-large")]
)
def test_a_document_that_is_not_read_is_logged_and_found_by_name(index, word, name, reason):
    assert paths(index.search(word)) == [f"/{name}.pdf"]
    assert {entry.url: entry.reason for entry in index.log()}[f"{BASE_URL}{name}.pdf"] == reason


def test_a_document_that_breaks_keeps_its_last_good_text(site):
    site.page("/a.docx", docx(paragraph("sencha")))
    site.crawl()
    site.page("/a.docx", b"PK half a file")
    assert paths(site.crawl().search("sencha")) == ["/a.docx"]
    site.page("/a.docx", docx(paragraph("matcha")))
    index = site.crawl()
    assert (paths(index.search("sencha")), paths(index.search("matcha")), list(index.log())) == ([], ["/a.docx"], [])


def test_two_scans_with_one_title_and_no_text_are_not_copies(site):
    site.page("/a.pdf", pdf([[b"0 g"]], "Minutes"))
    site.page("/b.pdf", pdf([[b"0.5 g"]], "Minutes"))
    site.page("/copy-of-b.pdf", pdf([[b"0.5 g"]], "Minutes"))
    assert sorted(paths(site.crawl().search("minutes"))) == ["/a.pdf", "/b.pdf"]


def test_a_large_pdf_is_read_in_shares_and_keeps_its_page_numbers(site):
    body = pdf([[f"tea{number}"] for number in range(1, 6)], "Handbook")
    site.page("/a.pdf", body.replace(b"startxref", b"%" + b" " * 2_200_000 + b"\nstartxref"))
    index = site.crawl()
    hits = [hit for number in range(1, 6) for hit in index.search(f"tea{number}").hits]
    assert [(it.title, it.section_url[-7:]) for it in hits] == [("Handbook", f"#page={n}") for n in range(1, 6)]
    assert hits[0].size > 2_200_000


def test_a_document_that_ran_out_of_time_waits_for_a_change_or_for_force(site, monkeypatch):
    site.page("/a.txt", "sencha")
    site.page("/b.txt", "matcha")
    with monkeypatch.context() as patch:
        patch.setattr(attempts, "MAX_READ_SECONDS", 0.001)
        site.crawl()
    site.page("/b.txt", "more matcha")
    index = site.crawl()
    (entry,) = index.log()
    assert (paths(index.search("sencha OR matcha")), entry.url) == (["/b.txt"], BASE_URL + "a.txt")
    assert "stopped after" in entry.detail and "--force" in entry.detail
    assert paths(site.crawl(force=True).search("sencha")) == ["/a.txt"]


@pytest.mark.skipif(not os.path.exists("/proc/self/mem"), reason="needs a file that opens but cannot be read")
@pytest.mark.parametrize("media_type", ["text/html", "text/plain"])
def test_a_file_that_fails_while_it_is_read_costs_only_itself(tmp_path, media_type):
    async def read():
        with Workers(1) as workers, Catalog(tmp_path / "index/sources/one", write=True) as catalog:
            batch = [job.Fetched(BASE_URL + "a", body, media_type) for body in ("/proc/self/mem", b"sencha")]
            return await job.Job(Source(str(tmp_path), "folder"), catalog, workers).read(batch)

    lost, page = asyncio.run(read())
    assert (lost.detail, lost.stopped_reader) == (os.strerror(errno.EIO), False)
    assert b"sencha" in page.stored.body


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
@pytest.mark.parametrize(("fate", "cause"), [("hangs", "stopped after"), ("crashes", "died")])
def test_a_reader_that_hangs_or_crashes_costs_only_its_file(tmp_path, monkeypatch, fate, cause):
    pipe = str(tmp_path / "endless")
    os.mkfifo(pipe)  # Reading it never ends.

    async def crash_each_reader(workers):
        for _ in range(2):
            with await asyncio.to_thread(open, pipe, "wb"):
                for worker in workers._all:
                    worker.process.kill()
                    worker.process.wait()

    async def read():
        with Workers(1) as workers, Catalog(tmp_path / "index/sources/one", write=True) as catalog:
            reading = job.Job(Source(str(tmp_path), "folder"), catalog, workers)
            with monkeypatch.context() as patch:
                patch.setattr(attempts, "MAX_READ_SECONDS", 0.2 if fate == "hangs" else 60)
                first = asyncio.create_task(reading.read([job.Fetched(BASE_URL + "stuck.txt", pipe, "text/plain")]))
                if fate == "crashes":
                    await crash_each_reader(workers)
                await first
            return first.result() + await reading.read([job.Fetched(BASE_URL + "sound.txt", b"sencha", "text/plain")])

    lost, page = asyncio.run(read())
    assert cause in lost.detail and lost.stopped_reader
    assert b"sencha" in page.stored.body


def test_workers_that_cannot_start_stop_the_crawl_and_no_file_is_blamed(site, monkeypatch):
    site.page("/a.txt", "sencha")
    site.page("/b.html", "<p>more sencha")
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONHASHSEED", "not a number")  # Python refuses to start.
        with pytest.raises(attempts.NoWorkersError):
            site.crawl()
    assert site.crawl().search("sencha").total == 2


def test_a_hit_leads_to_the_chapter_and_not_to_the_printed_contents(site):
    contents = ["Preface . . . . . . . . . iv", "1 Storing leaves ............ 2", "2 Prices . . . . . . 31, 47"]
    site.page("/a.pdf", pdf([contents, ["Some words on storing leaves in a tin."]], "Handbook"))
    index = site.crawl()
    assert [index.search(query).hits[0].section_url[-6:] for query in ("storing", "storing leaves")] == ["page=2"] * 2
    assert "Preface … iv\n1 Storing leaves … 2\n2 Prices … 31, 47" in index.extract(BASE_URL + "a.pdf").text
    assert index.search("prices 47").total == 1
