"""Is a document read and named rightly, whatever the script that serves it calls it?"""

import pytest
from support.documents import docx, paragraph, pdf, pptx, xlsx
from support.warc import record

from scova.sources.headers import download_name

STREAM = "application/octet-stream"
WORD, SLIDES = docx(paragraph("sencha")), pptx([{"body": "sencha"}])
SHEET = xlsx('<row><c t="inlineStr"><is><t>sencha</t></is></c></row>')


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ('attachment; filename="report.pdf"', "report.pdf"),
        ("inline;FileName=annual report.pdf;", "annual report.pdf"),
        ('filename="a;b.pdf"', "a;b.pdf"),
        ("attachment; filename*=UTF-8''%E2%82%AC%20rates.pdf; filename=\"EUR.pdf\"", "€ rates.pdf"),
        ("attachment; filename=\"EUR.pdf\"; filename*=iso-8859-1'en'%A3.pdf", "£.pdf"),
        ('attachment; filename="caff%C3%A8.pdf"', "caffè.pdf"),
        ('attachment; filename="caffè.pdf"', "caffè.pdf"),
        ('attachment; filename="=?utf-8?B?Y2FmZsOoLnBkZg==?="', "caffè.pdf"),
        ('attachment; filename="../../files/a.pdf"', "a.pdf"),
        ("attachment; filename*=nonsense''a.pdf", "a.pdf"),
        ("attachment", ""),
    ],
)
def test_download_name(header, name):
    assert download_name(header) == name


@pytest.mark.parametrize("media_type", [STREAM, "application/pdf", "text/html", None])
def test_a_download_is_read_and_titled_by_its_name(web, media_type):
    web.article("/", "/download.php?id=1")
    web.file(
        "/download.php", pdf([["sencha"]]), media_type, {"Content-Disposition": 'attachment; filename="tariff.pdf"'}
    )
    web.crawl()
    assert [(hit.title, hit.kind) for hit in web.index.search("sencha type:pdf").hits] == [("tariff.pdf", "document")]


def test_an_archived_download_likewise(web, tmp_path):
    headers = ['Content-Disposition: attachment; filename="caffè.pdf"']
    (tmp_path / "a.warc").write_bytes(record("/get?id=1", pdf([["sencha"]]), media_type=STREAM, headers=headers))
    assert [hit.title for hit in (web.index.crawl(tmp_path / "a.warc") and web.index.search("sencha")).hits] == [
        "caffè.pdf"
    ]


def test_office_files_under_their_other_media_types(web):
    files = {
        "/a.docm": (WORD, "application/vnd.ms-word.document.macroEnabled.12"),
        "/a.xlsm": (SHEET, "application/vnd.ms-excel.sheet.macroEnabled.12"),
        "/a.pptm": (SLIDES, "application/vnd.ms-powerpoint.presentation.macroEnabled.12"),
        "/b.docx": (docx(paragraph("more sencha")), "application/msword"),
        "/b.pptx": (pptx([{"body": "iced sencha"}]), "application/vnd.ms-powerpoint"),
    }
    web.article("/", *files)
    for path, (body, media_type) in files.items():
        web.file(path, body, media_type)
    web.crawl()
    assert web.find("sencha") == sorted(files)


def test_what_is_not_read_is_logged_at_every_crawl_and_found_by_name(web):
    web.article("/", "/get?id=2", "/plan.vsd")
    web.file("/get", b"Rar", STREAM, {"Content-Disposition": "attachment; filename=photos.rar"})
    web.file("/plan.vsd", b"\xd0\xcf", "application/vnd.visio")
    for _ in range(2):
        web.crawl()
        assert web.log == {"/get?id=2": "name-only", "/plan.vsd": "name-only"}
        assert web.find("photos") == ["/get?id=2"]
