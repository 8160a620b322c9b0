"""Does every kind of source read the same files, log the others with a remedy, and read scans last and once?"""

import os
import struct
import zlib

import pypdfium2
import pytest
from support.crawling import WebSite
from support.documents import pdf, scan, zipped
from support.site import BASE_URL, paths, system_program
from support.warc import record

import scova
from scova.crawl import scans
from scova.server.pages.local_pages import _original
from scova.store.catalogs.catalog import Catalog
from scova.store.manifest import source_folder


class Files:
    """The same files as a folder, a site or a WARC file. A server gives them no useful type."""

    def __init__(self, kind, folder, web):
        self.kind, self.folder, self.web, self.index, self.bodies = kind, folder, web, web.index, {}
        folder.mkdir()

    def crawl(self, **settings):
        if self.kind == "site":
            self.web.article("/", *(f"/{name}" for name in self.bodies))
            for name, body in self.bodies.items():
                self.web.file(f"/{name}", body, "application/octet-stream")
            return self.web.crawl(**settings)
        if self.kind == "warc":
            records = (
                record(f"/{name}", body, media_type="application/octet-stream") for name, body in self.bodies.items()
            )
            (self.folder / "a.warc").write_bytes(b"".join(records))
            return self.index.crawl(self.folder / "a.warc", **settings).sources[0]
        for name in self.bodies.keys() - os.listdir(self.folder):
            (self.folder / name).write_bytes(self.bodies[name])
        return self.index.crawl(self.folder, **settings).sources[0]

    def find(self, query):
        return sorted(
            hit.url.rpartition("/")[2] for hit in self.index.search(query, exact=True).hits if hit.url[-1] != "/"
        )

    @property
    def log(self):
        return {entry.url.rpartition("/")[2]: entry for entry in self.index.log()}


@pytest.fixture(params=["folder", "site", "warc"])
def files(request, tmp_path):
    with WebSite(tmp_path / "index") as web:
        yield Files(request.param, tmp_path / "files", web)


def test_what_is_not_read_is_counted_logged_and_found_by_name_until_it_is_asked_for(files):
    files.bodies = {
        "a.rtf": rb"{\rtf1 sencha}",
        "README": b"All about our sencha and its brewing.",
        "b.zip": zipped({"menu.txt": "sencha", "db.ini": "hunter"}),
        "deploy.py": b"key = 'hunter'",
        "stuff": b"pin=hunter",
        "paper.pdf": scan("oolong"),
        "broken.zip": b"PK\3\4",
        "huge.zip": bytes(300_000),
    }
    reasons = {"deploy.py": "name-only", "stuff": "name-only", "b.zip#db.ini": "name-only", "paper.pdf": "scan"}
    for _ in range(2):
        status = files.crawl(max_body_bytes=290_000)
        assert {name: it.reason for name, it in files.log.items()} == reasons | {
            "broken.zip": "unreadable",
            "huge.zip": "too-large",
        }
        assert status.skipped == {"name-only": 3, "scan": 1, "unreadable": 1, "too-large": 1}
        for name, option in (("deploy.py", "--also-read py"), ("paper.pdf", "--ocr"), ("huge.zip", "--max-body-bytes")):
            assert option in files.log[name].detail
    assert (files.find("sencha"), files.find("hunter")) == (["README", "a.rtf", "b.zip"], [])
    for name in ("deploy.py", "stuff", "paper.pdf", "broken.zip", "huge.zip"):
        assert files.find(name.partition(".")[0]) == [name]
    assert files.index.search("sencha type:zip").hits[0].section_url.endswith("b.zip#menu.txt")

    files.crawl(also_read=["code", "stuff"])
    assert files.find("hunter") == ["b.zip", "deploy.py", "stuff"]
    files.crawl(also_read=[])
    assert (files.find("hunter"), files.find("deploy")) == ([], ["deploy.py"])


def test_documents_are_read_again_once_when_the_readers_have_improved(files):
    files.bodies = {"a.rtf": rb"{\rtf1 sencha}", "b.txt": b"tea"}
    with Catalog(source_folder(files.index.folder, files.crawl().id), write=True) as catalog:
        catalog.db.execute("DELETE FROM meta WHERE name = 'readers'")
        catalog.commit()
    assert [files.crawl().changed for _ in range(2)] == [1, 0]


@pytest.fixture
def ocr_runs(tmp_path, monkeypatch):
    """Gives how many images Tesseract has been run on."""
    (tmp_path / "bin").mkdir()
    (runs := tmp_path / "runs").touch()
    (tmp_path / "bin/tesseract").write_text(f'#!/bin/sh\necho "$1" >> {runs}\nexec {system_program("tesseract")} "$@"')
    (tmp_path / "bin/tesseract").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return lambda: runs.read_text().count("stdin")


def test_scans_are_read_once(files, ocr_runs):
    files.bodies = {"a.pdf": scan("Oolong tea leaves"), "b.txt": b"sencha"}
    files.crawl()
    files.bodies |= {"c.zip": zipped({"inner.pdf": scan("Jasmine tea blossom")}), "d.txt": b"matcha"}
    status = files.crawl(ocr="eng")
    assert (files.find('"oolong tea"'), files.find("jasmine"), status.skipped) == (["a.pdf"], ["c.zip"], {})
    assert files.index.search("oolong").hits[0].section_url.endswith("a.pdf#page=1")
    assert files.crawl().changed == 0
    files.bodies["e.zip"] = zipped({"copy.pdf": files.bodies["a.pdf"]})
    files.crawl()
    assert (files.find("oolong"), ocr_runs()) == (["a.pdf", "e.zip"], 2)
    assert not list(files.index.folder.rglob("scans"))


def test_all_else_is_searchable_before_ocr_begins_and_a_stopped_crawl_goes_on(site, ocr_runs, monkeypatch):
    site.page("/a.zip", zipped({"a.pdf": scan("Oolong tea leaves"), "b.txt": "sencha"}))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(scans, "read_scans", lambda *_: 1 / 0)
        site.crawl(ocr="eng")
    assert (site.index.search("sencha").total, ocr_runs()) == (1, 0)
    assert "waits for OCR" in next(iter(site.index.log())).detail
    assert site.crawl().search("oolong").total == 1


def test_an_image_is_read_and_a_list_of_files_under_its_name_is_not(site, ocr_runs):
    picture = pypdfium2.PdfDocument(pdf([["Oolong tea leaves"]]))[0].render(
        scale=3, grayscale=True, crop=(30, 700, 400, 30)
    )
    path = site.page("/a.png", png(picture.to_numpy()))
    site.page("/b.png", f"{path}\n")
    assert "--ocr" in next(iter(site.crawl().log())).detail
    index = site.crawl(ocr="eng")
    assert [(hit.url[-5:], hit.kind) for hit in index.search("oolong type:png").hits] == [("a.png", "document")]
    assert ([entry.reason for entry in index.log()], ocr_runs()) == (["unreadable"], 1)


def png(pixels):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    head = chunk(b"IHDR", struct.pack(">IIB4x", pixels.shape[1], pixels.shape[0], 8))
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def test_a_missing_language_or_program_is_named(site, monkeypatch, ocr_runs):
    site.page("/a.txt", "tea")
    with pytest.raises(scova.SourceError, match=r"no language elvish.*eng"):
        site.crawl(ocr="eng,elvish")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(scova.SourceError, match="apt-get install tesseract-ocr"):
        site.crawl(ocr="eng")


def test_a_stale_copy_of_a_page_is_not_read(site):
    for name in ("fees.html.bak", "fees.html~", "fees.html.en"):
        site.page(f"/{name}", f"<html><p>oolong {name}")
    assert paths(site.crawl().search("oolong")) == ["/fees.html.en"]


def test_the_search_page_does_not_hand_out_an_archive_with_its_unread_members(site):
    files = site.page("/a.zip", zipped({"db.ini": "hunter"})), site.page("/b.rtf", rb"{\rtf1 sencha}")
    index = site.crawl()
    assert [bool(_original(index.page(BASE_URL + it.name), it, site.root)) for it in files] == [False, True]
