"""Are documents found like pages, and does a bad one cost only itself?"""

import asyncio
import os

import psutil
import pytest
from support.documents import docx, opendocument, paragraph, pdf, pptx, xlsx
from support.site import BASE_URL, paths

from scova.crawl import job
from scova.crawl.sources import Source
from scova.crawl.workers import Workers
from scova.store.catalog import Catalog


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


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
@pytest.mark.parametrize(("fate", "cause"), [("hangs", "stopped after"), ("crashes", "died")])
def test_a_reader_that_hangs_or_crashes_costs_only_its_file(tmp_path, monkeypatch, fate, cause):
    os.mkfifo(tmp_path / "endless")  # Reading it never ends.
    stuck = job.Fetched(BASE_URL + "stuck.txt", tmp_path / "endless", "text/plain")
    sound = job.Fetched(BASE_URL + "sound.txt", b"sencha", "text/plain")

    async def read():
        with Workers(1) as workers, Catalog(tmp_path / "index/sources/one", write=True) as catalog:
            reading = job.Job(Source(str(tmp_path), "folder"), catalog, workers)
            worker = psutil.Process(await workers.run(os.getpid))
            with monkeypatch.context() as patch:
                patch.setattr(job, "MAX_READ_SECONDS", 0.2 if fate == "hangs" else 60)
                first = asyncio.create_task(reading.read([stuck]))
                await asyncio.sleep(0.1)
            second = asyncio.create_task(reading.read([sound]))
            if fate == "crashes":
                worker.kill()
            return await first + await second

    lost, page = asyncio.run(read())
    assert cause in lost.detail
    assert b"sencha" in page.stored.body
