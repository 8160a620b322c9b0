"""What is read from files that are text underneath, and which text is no document? Every hidden word is `secret`."""

import json

import pytest
from support.documents import docx, paragraph, pdf, relations, with_parts, words

from scova.pages.documents import kinds
from scova.pages.documents.choice import ReadingChoice
from scova.pages.documents.convert import to_html
from scova.pages.documents.findings import Findings
from scova.pages.documents.writer import NoDocument

PROSE = "Green tea is best at eighty degrees."


@pytest.mark.parametrize(
    ("body", "cells"),
    [
        (b'tea,"green, loose"\r\n', "<tr><td>tea<td>green, loose"),
        ("Tee;grün, lose;1,50\n".encode("cp1252"), "<tr><td>Tee<td>grün, lose<td>1,50"),
        ("tea\t绿茶\r\n".encode("utf-16"), "<tr><td>tea<td>绿茶"),
        (b"sep=|\na,b|<i>\n", "<table><tr><td>a,b<td>&lt;i&gt;"),
    ],
)
def test_a_table_is_read_with_its_own_delimiter(body, cells):
    assert cells in to_html(body, kinds.CSV, "https://example.org/a.csv")


@pytest.mark.parametrize(
    ("rtf", "shown"),
    [
        (r"\ansicpg1251 \'f7\'e0\'e9", "чай"),
        (r"{\fonttbl{\f1\fnil\fcharset134 SimSun;}}\f1 \'c2\'cc\'b2\'e8", "绿茶"),
        (r"{\fonttbl{\f1\fcharset128 M;}}\f1 \'95\\", "表"),
        (r"caf\u233?s \uc2\u32511\'c2\'cc {\uc0\u33590 }x", "cafés 绿 茶x"),
        (r"a{\v secret}b\v secret\v0 c{\deleted secret}\v secret\plain d", "abcd"),
        (r"{\stylesheet{\*\cs9\v Unseen;}}a{\cs9 secret}b", "ab"),
        (r"{\header secret}{\*\unknown secret}{\field{\*\fldinst secret}{\fldrslt tea}}", "tea"),
        (r"{\pict\bin8 }secret{}tea\par \{x\}", "tea {x}"),
        (r"{\upr{secret}{\*\ud{tea}}}", "tea"),
        (r"{\shp{\*\shpinst{\sp{\sn fHidden}{\sv 1}}{\shptxt secret}}}tea", "tea"),
    ],
)
def test_rich_text(rtf, shown):
    assert words("a.rtf", rb"{\rtf1 " + rtf.encode() + b"}") == shown


def test_a_notebook_shows_its_cells_and_their_output():
    cells = [
        {"cell_type": "markdown", "source": ["# Green", " tea\n", "<!-- secret -->"]},
        {"cell_type": "code", "source": "brew()", "outputs": [{"text": ["\x1b[1mready"]}]},
        {"cell_type": "code", "source": "secret", "metadata": {"jupyter": {"source_hidden": True}}},
        {"cell_type": "code", "metadata": {"tags": ["remove-output"]}, "outputs": [{"text": "secret"}]},
        {"cell_type": "code", "outputs": [{"data": {"image/png": "secret", "text/plain": "secret"}}]},
    ]
    assert (
        words("a.ipynb", json.dumps({"cells": cells, "metadata": {"x": "secret"}}).encode()) == "Green tea brew() ready"
    )


EXCEL_XML = """<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="s">
<Style ss:ID="p"><NumberFormat ss:Format="0%"/></Style><Worksheet ss:Name="Prices"><Column ss:Index="2" ss:Hidden="1"/>
<Row><Cell ss:StyleID="p"><Data ss:Type="Number">0.15</Data></Cell><Cell><Data>secret</Data></Cell></Row>
<Row ss:Hidden="1"><Cell><Data>secret</Data></Cell></Row></Worksheet>
<Worksheet ss:Name="secret"><Row><Cell><Data>secret</Data></Cell></Row><Visible>SheetHidden</Visible></Worksheet>
</Workbook>"""
WORD_XML = f"""<?xml version="1.0"?><w:wordDocument xmlns:w="w"><w:body>{paragraph("tea")}
<w:hdr>{paragraph("secret")}</w:hdr><w:annotation w:type="Word.Comment">{paragraph("secret")}</w:annotation>
</w:body></w:wordDocument>"""
EVENTS = "BEGIN:VEVENT\nSUMMARY:Tea\\, gr\n een\nUID:secret\nEND:VEVENT\nBEGIN:VEVENT\nSUMMARY:secret\nCLASS:PRIVATE\n"


@pytest.mark.parametrize(
    ("name", "text", "shown"),
    [
        ("a.xls", "<table><tr><td>tea<tr style='display:none'><td>secret</table>", "tea"),
        ("a.xls", "tea\t4\n", "tea 4"),
        ("a.xls", EXCEL_XML, "Prices 15%"),
        ("a.doc", WORD_XML, "tea"),
        ("a.doc", "<html><style>.x{display:none}</style><p>gr<b>een</b><p class=x>secret<del>secret", "green"),
        ("a.doc", "MIME-Version: 1.0\nContent-Type: text/html\n\n<p>tea", "tea"),
        ("a.tex", "5\\% tea % secret\n\\iffalse secret \\fi\n\\end{document} secret", "5\\% tea"),
        ("a.ics", EVENTS, "Tea, green"),
        ("a.rst", "Tea\n===", "Tea ==="),
        ("README", PROSE, PROSE),
        ("Letter to J.R. Smith", PROSE, PROSE),
        ("notes.final", "绿茶最好用八十度的水", "绿茶最好用八十度的水"),
    ],
)
def test_text_is_read_as_what_it_is(name, text, shown):
    assert words(name, text.encode()) == shown


def test_utf16_is_known_without_its_mark():
    assert words("a.txt", PROSE.encode("utf-16-le")) == PROSE


@pytest.mark.parametrize(
    "name", ["a.py", "a.ini", "a.json", "server.key", "Dockerfile", "id_rsa", "config.php.bak", "a.py~", "dump.sql.gz"]
)
def test_code_and_settings_are_read_only_when_asked_for(name):
    media_type = kinds.media_type_of_name(name)
    assert not ReadingChoice().reads(media_type, name)
    assert not ReadingChoice(also_read=("rb",)).reads(media_type, name)
    assert ReadingChoice(also_read=("code",)).reads(media_type, name)


@pytest.mark.parametrize(
    "text",
    [
        f"#!/bin/sh\n# {PROSE}",
        f"{PROSE}\n-----BEGIN RSA PRIVATE KEY-----",
        f"{PROSE}\n" * 9 + "db_password: hunter2",
        f"# {PROSE}\n[main]\nhost = db\n",
        "hunter2",
        "root:x:0:0:root:/root:/bin/bash",
    ],
)
def test_a_file_of_no_known_kind_is_read_only_if_it_is_prose(text):
    with pytest.raises(NoDocument, match="--also-read stuff"):
        words("stuff", text.encode())
    assert words("stuff", text.encode(), Findings(ReadingChoice(also_read=("stuff",)))) == " ".join(text.split())


def test_bytes_that_are_not_text_are_not_read_as_text():
    with pytest.raises(NoDocument):
        words("a.log", bytes(range(256)))


def test_word_shows_a_file_that_is_embedded_as_part_of_its_text():
    body = docx(paragraph("before") + '<w:altChunk r:id="r0"/>' + paragraph("after"))
    parts = {"word/_rels/document.xml.rels": relations(("aFChunk", "a.html")), "word/a.html": "<p>tea<p hidden>secret"}
    assert words("a.docx", with_parts(body, parts)) == "before tea after"


@pytest.mark.parametrize("title", ["(anonymous)", "(untitled)", "unspecified"])
def test_a_title_that_a_library_made_up_is_passed_over(title):
    assert "<title>a.pdf</title>" in to_html(pdf([["tea"]], title), kinds.PDF, "https://example.org/a.pdf")
