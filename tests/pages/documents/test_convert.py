"""Does each kind of document come out as the text that its reader would see?"""

import random
import zipfile
from io import BytesIO

import pytest
import turbohtml
from support.documents import (
    docx,
    opendocument,
    paragraph,
    pdf,
    pptx,
    relations,
    slide,
    with_parts,
    with_password,
    xlsx,
    zipped,
)

from scova.pages.documents import kinds
from scova.pages.documents.convert import UnreadableDocument, to_html
from scova.pages.documents.office import package
from scova.pages.documents.writer import ClosedDocument, Share


def read(name, body, charset=None):
    """The title, and each block as its tag and text."""
    page = turbohtml.parse(to_html(body, kinds.media_type_of_name(name), f"https://example.org/{name}", charset))
    blocks = page.select("h1, h2, h3, p, td:not(:has(p)), th")
    return page.select_one("title").text, [(block.tag, " ".join(block.text.split())) for block in blocks]


@pytest.mark.parametrize(
    ("content_type", "url", "expected"),
    [
        ("Text/HTML; charset=gbk", "http://h/a.pdf", kinds.HTML),
        ("application/octet-stream", "http://h/A%20b.PDF?x=1.zip", kinds.PDF),
        ("application/zip", "http://h/a.docx", kinds.DOCX),
        ("application/zip", "http://h/a.zip", "application/zip"),
        ("text/plain", "http://h/a.md", kinds.MARKDOWN),
        ("text/plain", "http://h/a.html", kinds.PLAIN_TEXT),
        (None, "http://example.org", kinds.HTML),
        (None, "http://h/a.iso", kinds.UNKNOWN),
    ],
)
def test_the_server_is_believed_unless_it_is_vague(content_type, url, expected):
    assert kinds.media_type_of(content_type, url) == expected


def test_pdf_joins_lines_and_hyphenated_words():
    body = pdf([["All about the matric-", "ulation of new", "students."]], title="Guida città")
    assert read("a.pdf", body) == ("Guida città", [("p", "All about the matriculation of new students.")])


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["A well-known tea is well-", "known"], "A well-known tea is well-known"),
        (["Use the command-", "line, or a line as a command"], "Use the command-line, or a line as a command"),
        (["Go with-", "out, with tea, out and without"], "Go without, with tea, out and without"),
        (["Ask Addison-", "Wesley for UTF-", "8 in CAPI-", "TALS"], "Ask Addison-Wesley for UTF-8 in CAPITALS"),
        (["An e-mail or e-", "mail on the low-", "level"], "An e-mail or e-mail on the low-level"),
        (["Water, wa-", "ter for the ground in the fore-", "ground to the fore"], "in the foreground to the fore"),
    ],
)
def test_pdf_keeps_a_hyphen_that_belongs_to_the_word(lines, expected):
    assert read("a.pdf", pdf([lines]))[1][0][1].endswith(expected)


def test_pdf_puts_an_accent_on_the_letter_that_is_drawn_under_it():
    dieresis, acute, dotless_i = rb"\310", rb"\302", rb"\365"
    line = rb"/L 12 Tf [(J%b) 444 (urgen Lo%b) 305 (%bc l%bacqua)] TJ" % (dieresis, dieresis, dotless_i, acute)
    assert read("a.pdf", pdf([[b"/M 12 Tf (x) Tj T*", line]]))[1] == [("p", "𝑥 Jürgen Loïc l´acqua")]


@pytest.mark.parametrize(
    ("large", "declared", "expected"),
    [
        (b"(Annual report) ' (on tea) '", "", "Annual report on tea"),
        (b"(Annual report) '", "draft.dvi", "Annual report"),
        (b"(Annual report) '", "Handbook", "Handbook"),
        (b"(INVOICE) '", "", "a.pdf"),
    ],
)
def test_a_pdf_with_no_title_goes_by_its_largest_lines(large, declared, expected):
    page = ["Tea Board", b"30 TL /L 24 Tf " + large, "Sales rose", "this year"]
    assert read("a.pdf", pdf([page], declared))[0] == expected


@pytest.mark.parametrize("pages", [1, 2, 7])
def test_the_shares_of_a_pdf_make_up_the_whole(pages):
    body = pdf([[b"/L 24 Tf (Annual report) '", f"tea {number}", "more"] for number in range(pages)])
    shares = [to_html(body, kinds.PDF, "http://h/a.pdf", None, Share(number, 3)) for number in range(3)]
    assert "".join(shares) == to_html(body, kinds.PDF, "http://h/a.pdf")


@pytest.mark.parametrize("title", ["", "Microsoft Word - draft3.doc", "Untitled", "Folie 1", "Présentation PowerPoint"])
def test_a_document_with_no_real_title_goes_by_its_name(title):
    assert read("annual%20report.pdf", pdf([["Tea"]], title))[0] == "annual report.pdf"


def test_word_gives_headings_tables_and_notes():
    split_word = "<w:p><w:r><w:t>gre</w:t></w:r><w:r><w:t>en</w:t><w:tab/><w:t>tea</w:t></w:r></w:p>"
    table = f"<w:tbl><w:tr><w:tc>{paragraph('sencha')}</w:tc><w:tc>{paragraph('4')}</w:tc></w:tr></w:tbl>"
    body = docx(paragraph("Teas", "Titolo1") + split_word + table, footnotes=paragraph("From Uji"))
    blocks = [("h1", "Teas"), ("p", "green tea"), ("p", "sencha"), ("p", "4"), ("p", "From Uji")]
    assert read("a.docx", body) == ("Teas", blocks)


def test_word_leaves_out_what_its_author_deleted_or_hid():
    runs = (
        "<w:del><w:r><w:delText>deleted</w:delText></w:r></w:del>"
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>"
        "<w:r><w:instrText>PAGEREF</w:instrText></w:r>"
        "<w:ins><w:r><w:t>shown</w:t></w:r></w:ins>"
    )
    assert read("a.docx", docx(f"<w:p>{runs}</w:p>", title="Plan")) == ("Plan", [("p", "shown")])


def test_word_leaves_out_what_a_style_hides():
    styles = '<w:styles xmlns:w="w"><w:style w:styleId="Note"><w:rPr><w:vanish/></w:rPr></w:style></w:styles>'
    run = '<w:p><w:r><w:rPr><w:rStyle w:val="Note"/></w:rPr><w:t>answer</w:t></w:r><w:r><w:t>question</w:t></w:r></w:p>'
    body = with_parts(docx(paragraph("aside", "Note") + run), {"word/styles.xml": styles})
    assert read("a.docx", body)[1] == [("p", "question")]


@pytest.mark.parametrize(
    ("name", "body", "owner", "kind"),
    [
        ("a.docx", docx('<dgm:relIds r:dm="r0"/>'), "word/_rels/document.xml.rels", "diagramData"),
        ("a.docx", docx('<c:chart r:id="r0"/>'), "word/_rels/document.xml.rels", "chart"),
        ("a.pptx", slide('<c:chart r:id="r0"/>'), "ppt/slides/_rels/slide1.xml.rels", "chart"),
        ("a.xlsx", xlsx(""), "xl/_rels/one.xml.rels", "drawing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_words_of_diagrams_charts_and_text_boxes_are_read(name, body, owner, kind):
    drawing = "<c><p><r><t>Harvest</t></r></p><strCache><v>Uji</v></strCache><numCache><v>0.1234</v></numCache></c>"
    body = with_parts(body, {owner: relations((kind, "/drawn.xml")), "drawn.xml": drawing})
    assert [text for tag, text in read(name, body)[1] if tag == "p"] == ["Harvest", "Uji"]


def test_slides_come_in_the_order_shown():
    body = pptx([{"ctrTitle": "Tea", "sldNum": "1"}, {"title": "Kinds", "body": "Oolong"}])
    assert read("a.pptx", body) == ("Tea", [("h2", "Tea"), ("h2", "Kinds"), ("p", "Oolong")])


def test_workbook_gives_values_and_dates_but_no_hidden_sheet():
    rows = (
        '<row><c t="s"><v>0</v></c><c><f>A9+1</f><v>0.30000000000000004</v></c><c s="1"><v>45322</v></c></row>'
        '<row r="1048576"><c r="XFD1048576" t="inlineStr"><is><t>corner</t></is></c></row>'
    )
    blocks = [("h2", "Prices"), ("td", "sencha"), ("td", "0.3"), ("td", "2024-01-31"), ("td", "corner")]
    assert read("a.xlsx", xlsx(rows, ["sencha"])) == ("a.xlsx", blocks)


def test_a_workbook_from_an_old_mac_counts_its_dates_from_1904():
    workbook = '<workbook xmlns:r="r"><workbookPr date1904="1"/><sheet name="Dates" r:id="r0"/></workbook>'
    body = with_parts(xlsx('<row><c s="1"><v>43860</v></c></row>'), {"xl/workbook.xml": workbook})
    assert read("a.xlsx", body)[1][1] == ("td", "2024-01-31")


def test_cells_stay_apart_and_stay_text():
    rows = '<row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>'
    cells = read("a.xlsx", xlsx(rows, ["&lt;/table&gt;&amp;lt;", "green_x000D_tea"]))[1][1:]
    assert cells == [("td", "</table>&lt;"), ("td", "green tea")]


def test_opendocument_text_leaves_out_comments():
    body = opendocument(
        '<office:text><text:h text:outline-level="2">Teas</text:h><text:p>gre<text:span>en</text:span><text:s/>'
        "<office:annotation><text:p>ask Finance</text:p></office:annotation>tea</text:p></office:text>"
    )
    assert read("a.odt", body) == ("Teas", [("h2", "Teas"), ("p", "green tea")])


def test_opendocument_leaves_out_what_is_hidden_and_slide_furniture():
    hiding = '<style:style style:name="Note" style:family="{}"><text-properties text:display="none"/></style:style>'
    named = "<s>{}{}</s>".format(*(hiding.format(family) for family in ("paragraph", "text")))
    automatic = (
        '<style:style style:name="P1" style:family="paragraph" style:parent-style-name="Note"/>'
        '<style:style style:name="ta1" style:family="table"><table-properties table:display="false"/></style:style>'
        '<style:style style:name="ta2" style:family="table"><table-properties table:display="true"/></style:style>'
    )
    content = (
        '<text:p text:style-name="P1">aside</text:p><text:p>tea<text:span text:style-name="Note">!</text:span></text:p>'
        '<text:section text:display="none"><text:p>draft</text:p></text:section>'
        '<table:table table:style-name="ta1"><text:p>salaries</text:p></table:table>'
        '<table:table table:style-name="ta2"><text:p>prices</text:p></table:table>'
        '<draw:frame presentation:class="footer"><text:p>ACME</text:p></draw:frame>'
    )
    body = with_parts(opendocument(content, automatic), {"styles.xml": named})
    assert read("a.odt", body)[1] == [("p", "tea"), ("p", "prices")]


def test_opendocument_reads_a_repeated_cell_once():
    body = opendocument(
        '<office:spreadsheet><table:table table:name="Prices"><table:table-row table:number-rows-repeated="1000000">'
        '<table:table-cell table:number-columns-repeated="16000"><text:p>tea</text:p></table:table-cell>'
        "</table:table-row></table:table></office:spreadsheet>"
    )
    assert read("a.ods", body) == ("a.ods", [("h2", "Prices"), ("p", "tea")])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_markdown_as_editors_save_it(encoding, line_end):
    text = "---\ntitle: 'Città'\ndraft: false\n---\n# Il *tè*\n\n| a |\n|---|\n| b |\n".replace("\n", line_end)
    assert read("a.md", text.encode(encoding)) == ("Città", [("h1", "Il tè"), ("th", "a"), ("td", "b")])


def test_markdown_takes_its_first_heading_for_a_title():
    assert read("a.md", b"Intro\n\n## The `tea` *shop*\n")[0] == "The tea shop"


@pytest.mark.parametrize(
    "fields",
    ['# generated\n\ntitle: "Green tea" # short', "title: >-\n  Green\n  tea\nauthor: x", "title: Green tea # short"],
)
def test_front_matter_may_have_comments_and_folded_lines(fields):
    assert read("a.md", f"---\n{fields}\n---\nsencha".encode()) == ("Green tea", [("p", "sencha")])


def test_a_tag_that_markdown_only_names_does_not_swallow_the_rest():
    body = b"<style>p {}</style>\n\nSet the <title> and <SCRIPT> tags.\n\nsencha"
    assert read("a.md", body) == ("a.md", [("p", "Set the <title> and <SCRIPT> tags."), ("p", "sencha")])


def test_plain_text_stays_text_in_its_declared_charset():
    body = "<b>绿茶</b> &amp;\nmore\n \nsecond".encode("gbk")
    assert read("a.txt", body, "gb2312") == ("a.txt", [("p", "<b>绿茶</b> &amp; more"), ("p", "second")])


def test_an_archive_that_expands_past_the_limit_is_refused_unread():
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("content.xml", bytes(package.MAX_EXPANDED_BYTES + 1))
    with pytest.raises(UnreadableDocument, match="expands to more than 256 MB"):
        read("a.odt", buffer.getvalue())


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("a.pdf", b"<html>Please log in", "not a PDF"),
        ("a.docx", b"", "not an office file"),
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1", "not an office file"),
        ("a.docx", zipped({"photo.jpg": "x"}), "not an Office document"),
        ("a.odt", zipped({"content.xml": "<a><b></a>"}), "damaged"),
        ("a.odt", zipped({"content.xml": '<!DOCTYPE a [<!ENTITY x "y">]><a>&x;</a>'}), "entities"),
        ("a.odt", zipped({"content.xml": "<a>" * 1000}), "nest"),
        ("a.xlsx", xlsx('<row><c t="s"><v>0</v></c></row>' * 100, ["x" * 1_000_000]), "characters of text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(name, body, cause):
    with pytest.raises(UnreadableDocument, match=cause) as refusal:
        read(name, body)
    assert not isinstance(refusal.value, ClosedDocument)


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.xlsx", "a.odt"])
def test_a_file_that_needs_a_password_is_closed(name):
    with pytest.raises(ClosedDocument, match="password"):
        read(name, with_password(name))


@pytest.mark.parametrize(
    ("name", "body"),
    [("a.docx", docx(paragraph("tea"))), ("a.pdf", pdf([["tea"]])), ("a.xlsx", xlsx("<row><c><v>1</v></c></row>"))],
    ids=["docx", "pdf", "xlsx"],
)
def test_damage_anywhere_is_either_harmless_or_refused(name, body):
    chance = random.Random(7)
    refused = 0
    for _ in range(300):
        damaged = bytearray(body)
        for _ in range(4):
            damaged[chance.randrange(len(body))] = chance.randrange(256)
        try:
            read(name, bytes(damaged))
        except UnreadableDocument:
            refused += 1
    assert refused > 0


def test_a_damaged_page_of_a_pdf_costs_only_itself_unless_most_are():
    body = pdf([["green"], ["black"], ["white"]])
    second_lost = body.replace(b"Kids[4 0 R 6 0 R", b"Kids[4 0 R 0 0 R")
    assert read("a.pdf", second_lost)[1] == [("p", "green"), ("p", "white")]
    assert 'id="page=3"><p>white' in to_html(second_lost, kinds.PDF, "https://example.org/a.pdf", None)
    with pytest.raises(UnreadableDocument, match="damaged"):
        read("a.pdf", second_lost.replace(b"Kids[4", b"Kids[0"))


def test_markdown_too_large_for_its_parser_is_read_as_text():
    html = to_html(b"# Teas\n\n" + b"|oolong|12|\n" * 100_000, "text/markdown", "https://x.test/teas.md")
    assert "<p># Teas</p>" in html and html.count("oolong") == 100_000
