"""Is what a document hides left out, and nothing else? Every hidden word here is `secret`."""

import random
import zlib

import pytest
from support.documents import docx, opendocument, paragraph, pdf_of, relations, slide, with_parts, words, xlsx
from support.site import BASE_URL

from scova.pages.documents.office.grid import Hidden
from scova.pages.documents.pdf.layers import may_have_layers
from scova.pages.documents.writer import UnpublishedDocument


def cell(text, attributes=""):
    return f'<c t="inlineStr" {attributes}><is><t>{text}</t></is></c>'


def sheet(inside):
    return with_parts(xlsx(""), {"xl/one.xml": f"<worksheet>{inside}</worksheet>"})


SECRET, TEA = cell("secret"), cell("tea")
FAR_CELLS = cell("tea", 'r="AA1"') + cell("secret", 'r="AB1"')


@pytest.mark.parametrize(
    "inside",
    [
        f'<row hidden="1">{SECRET}</row><row hidden="false">{TEA}</row>',
        f'<row hidden="true" outlineLevel="1">{SECRET}</row><row collapsed="1">{TEA}</row>',
        f'<row ht="0" customHeight="1">{SECRET}</row><row ht="0.5">{TEA}</row>',
        f'<col min="1" max="2" hidden="1"/><col min="4" max="4" width="0"/><row>{SECRET * 2}{TEA}{SECRET}</row>',
        f'<col min="28" max="28" hidden="1"/><row>{FAR_CELLS}</row>',
        f'<row>{TEA}{SECRET}</row><row>{SECRET}</row><mergeCells><mergeCell ref="A1:B2"/></mergeCells>',
        f'<col min="1" max="1" hidden="1"/><row>{TEA}</row><row>{SECRET}</row><mergeCell ref="A1:B1"/>',
    ],
)
def test_hidden_rows_and_columns_of_a_workbook(inside):
    assert words("a.xlsx", sheet(inside)) == "Prices tea"


def test_a_very_hidden_sheet():
    workbook = '<w><sheet name="Prices" r:id="r0"/><sheet name="secret" state="veryHidden" r:id="r1"/></w>'
    assert words("a.xlsx", with_parts(xlsx(f"<row>{TEA}</row>"), {"xl/workbook.xml": workbook})) == "Prices tea"


@pytest.mark.parametrize(
    ("code", "shown"),
    [(";;;", ""), (";;", "tea"), ("0;-0;;@", "4 -2 tea"), ('0";"', "4; -2; 0; tea"), ('"";""', "tea")],
)
def test_a_number_format_that_shows_nothing(code, shown):
    styles = f"<s><numFmt numFmtId='164' formatCode='{code}'/><cellXfs><xf numFmtId='164'/></cellXfs></s>"
    body = xlsx(f"<row><c><v>4</v></c><c><v>-2</v></c><c><v>0</v></c>{TEA}</row>")
    assert words("a.xlsx", with_parts(body, {"xl/st.xml": styles})) == f"Prices {shown}".strip()


def shape(text, attributes=""):
    return f"<p:sp><p:nvSpPr><p:cNvPr {attributes}/></p:nvSpPr><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:sp>"


def test_a_text_box_vanishes_with_its_rows():
    def box(text, last_row):
        corners = (f"<col>0</col><colOff>0</colOff><row>{row}</row><rowOff>0</rowOff>" for row in (0, last_row))
        return "<twoCellAnchor><from>{}</from><to>{}</to>{}</twoCellAnchor>".format(*corners, shape(text))

    parts = {
        "xl/_rels/one.xml.rels": relations(("drawing", "d.xml")),
        "xl/d.xml": f"<d>{box('secret', 2)}{box('tea', 3)}</d>",
    }
    assert words("a.xlsx", with_parts(xlsx('<row hidden="1"/>' * 2), parts)) == "Prices tea"


def test_hidden_ranges_agree_with_a_set():
    chance = random.Random(3)
    for _ in range(200):
        hidden, twin = Hidden(), set()
        for start in chance.choices(range(20), k=4):
            hidden.add(start, end := start + chance.randrange(5))
            twin.update(range(start, end))
        for start in range(25):
            end = start + chance.randrange(1, 5)
            assert hidden.covers(start, end) == (set(range(start, end)) <= twin)


CHART = '<c:chart r:id="r0"/>'


@pytest.mark.parametrize(
    ("shapes", "attributes", "shown"),
    [
        (shape("tea"), "", "tea"),
        (shape("secret") + CHART, 'show="0"', ""),
        (shape("secret", 'hidden="1"') + shape("tea", 'hidden="0"'), 'show="true"', "tea"),
        (
            f'<p:grpSp><p:nvGrpSpPr><p:cNvPr hidden="1"/></p:nvGrpSpPr>{shape("secret")}</p:grpSp>{shape("tea")}',
            "",
            "tea",
        ),
        (
            f'<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr hidden="1"/></p:nvGraphicFramePr>{CHART}</p:graphicFrame>',
            "",
            "",
        ),
        (CHART, "", "harvest"),
        (
            f'<a:tbl><a:tr><a:tc>{shape("tea")}</a:tc><a:tc hMerge="1">{shape("secret")}</a:tc></a:tr></a:tbl>',
            "",
            "tea",
        ),
    ],
)
def test_hidden_slides_and_shapes_and_the_speakers_notes(shapes, attributes, shown):
    parts = {
        "ppt/slides/_rels/slide1.xml.rels": relations(("chart", "/chart.xml"), ("notesSlide", "/notes.xml")),
        "chart.xml": "<c><v>harvest</v><c15:filteredBarSeries><v>secret</v></c15:filteredBarSeries></c>",
        "notes.xml": shape("secret"),
    }
    assert words("a.pptx", with_parts(slide(shapes, attributes), parts)) == shown


def run(inside, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr>{inside}</w:r>"


def table(row="", cell="", whole=""):
    inside = f"<w:tr><w:trPr>{row}</w:trPr><w:tc><w:tcPr>{cell}</w:tcPr>{paragraph('secret')}</w:tc></w:tr>"
    return f"<w:tbl><w:tblPr>{whole}</w:tblPr>{inside}</w:tbl>"


BOX = f"<w:txbxContent>{paragraph('secret')}</w:txbxContent>"
NOTE = '<w:footnoteReference w:id="2"/>'


@pytest.mark.parametrize(
    "hidden",
    [
        paragraph("secret", "Child"),
        f"<w:p>{run(f'<w:drawing>{BOX}</w:drawing>' + NOTE, '<w:vanish/>')}</w:p>",
        f"<w:p><w:del>{run(NOTE)}</w:del></w:p>",
        "<w:p>" + run(f'<w:drawing><wp:anchor><wp:docPr hidden="1"/>{BOX}</wp:anchor></w:drawing>') + "</w:p>",
        "<w:p>" + run(f'<w:pict><v:shape style="width:2pt;visibility:hidden">{BOX}</v:shape></w:pict>') + "</w:p>",
        table(row="<w:hidden/>"),
        table(row='<w:del w:id="1"/>'),
        table(cell="<w:vMerge/>"),
        table(whole='<w:tblStyle w:val="Child"/>'),
    ],
)
def test_what_word_hides(hidden):
    styles = (
        '<s><w:style w:styleId="Child"><w:basedOn w:val="Parent"/></w:style>'
        '<w:style w:styleId="Parent"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Normal"><w:basedOn w:val="Normal"/></w:style></s>'
    )
    notes = (
        f'<w:footnote w:id="1">{paragraph("Uji")}</w:footnote><w:footnote w:id="2">{paragraph("secret")}</w:footnote>'
    )
    shown = "<w:p>" + run('<w:t>tea</w:t><w:footnoteReference w:id="1"/>') + "</w:p>"
    assert words("a.docx", with_parts(docx(hidden + shown, footnotes=notes), {"word/styles.xml": styles})) == "tea Uji"


HIDDEN, SHOWN = "<text:p>secret</text:p>", "<text:p>tea</text:p>"
HIDDEN_CELL, SHOWN_CELL = (f"<table:table-cell>{text}</table:table-cell>" for text in (HIDDEN, SHOWN))


def row(cells, attributes=""):
    return f"<table:table-row {attributes}>{cells}</table:table-row>"


@pytest.mark.parametrize(
    "inside",
    [
        row(HIDDEN_CELL, 'table:visibility="collapse"') + row(SHOWN_CELL, 'table:visibility="visible"'),
        row(HIDDEN_CELL, 'table:visibility="filter"') + row(SHOWN_CELL),
        f'<table:table-row-group table:display="false">{row(HIDDEN_CELL)}</table:table-row-group>{row(SHOWN_CELL)}',
        '<table:table-column table:number-columns-repeated="3"/><table:table-column table:visibility="collapse"/>'
        + row(f'<table:table-cell table:number-columns-repeated="2"/>{SHOWN_CELL}{HIDDEN_CELL}'),
        '<table:table-column-group table:display="false"><table:table-column/></table:table-column-group>'
        + row(HIDDEN_CELL + SHOWN_CELL),
        row(f"{SHOWN_CELL}<table:covered-table-cell>{HIDDEN}</table:covered-table-cell>"),
        row(f'<table:table-cell table:style-name="Locked">{HIDDEN}</table:table-cell>{SHOWN_CELL}'),
        '<table:table-column table:default-cell-style-name="Locked"/>' + row(HIDDEN_CELL + SHOWN_CELL),
    ],
)
def test_hidden_cells_of_an_opendocument_sheet(inside):
    style = (
        '<style:style style:name="Locked" style:family="table-cell">'
        '<style:table-cell-properties style:cell-protect="hidden-and-protected"/></style:style>'
    )
    assert words("a.ods", opendocument(f'<table:table table:protected="true">{inside}</table:table>', style)) == "tea"


@pytest.mark.parametrize(
    "hidden",
    [
        f'<draw:page draw:style-name="dp2">{HIDDEN}</draw:page>',
        f"<presentation:notes><draw:frame>{HIDDEN}</draw:frame></presentation:notes>",
        f'<draw:custom-shape drawooo:display="none">{HIDDEN}</draw:custom-shape>',
        f'<draw:frame draw:layer="Answers">{HIDDEN}</draw:frame>',
        f'<text:section text:display="condition" text:is-hidden="true">{HIDDEN}</text:section>',
        '<text:p>secret<text:span><text:hidden-paragraph text:is-hidden="true"/></text:span>secret</text:p>',
        '<text:p><text:hidden-text text:is-hidden="true">secret</text:hidden-text></text:p>',
        '<text:p text:style-name="Child">secret</text:p>',
    ],
)
def test_what_other_opendocument_files_hide(hidden):
    automatic = (
        '<style:style style:name="dp2" style:family="drawing-page">'
        '<style:drawing-page-properties presentation:visibility="hidden"/></style:style>'
    )
    named = (
        '<s><style:style style:name="Child" style:family="paragraph" style:parent-style-name="Note"/>'
        '<style:style style:name="Note" style:family="paragraph"><text-properties text:display="none"/></style:style>'
        '<style:style style:name="Note" style:family="text"/>'
        '<office:master-styles><draw:layer draw:name="Answers" draw:display="none"/></office:master-styles></s>'
    )
    shown = '<draw:page><text:p><text:span text:style-name="Note">tea</text:span></text:p></draw:page>'
    assert words("a.odp", with_parts(opendocument(hidden + shown, automatic), {"styles.xml": named})) == "tea"


def test_a_pdf_layer_that_is_off_is_left_out_but_the_invisible_text_of_a_scan_stays():
    def text(word, height, mode=0):
        return f"BT /L 12 Tf {mode} Tr 50 {height} Td ({word}) Tj ET"

    def stream(content, entries=""):
        return f"<<{entries}/Length {len(content)}>>\nstream\n{content}\nendstream"

    resources = (
        "/Resources<</Font<</L<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
        "/Properties<</On 6 0 R/Off 7 0 R>>/XObject<</A 8 0 R/B 9 0 R/C 10 0 R>>>>"
    )
    form = "/Subtype/Form/BBox[0 0 612 792]"
    layers = f"/OC/On BDC {text('green', 680)} EMC /OC/Off BDC {text('secret', 660)} EMC"
    objects = [
        "<</Type/Catalog/Pages 2 0 R/OCProperties<</OCGs[6 0 R 7 0 R]/D<</OFF[7 0 R]>>>>>>",
        "<</Type/Pages/Kids[4 0 R]/Count 1>>",
        "<<>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{resources}/Contents 5 0 R>>",
        stream(f"{text('plain', 700)} {layers} /A Do /B Do /C Do"),
        "<</Type/OCG/Name(Layer)>>",
        "<</Type/OCG/Name(Layer)>>",
        stream(text("tea", 640), form + "/OC 6 0 R"),
        stream(text("secret", 620), form + "/OC 7 0 R"),
        stream(text("scanned", 600, mode=3), form),
    ]
    assert words("a.pdf", pdf_of(objects)) == "plain green tea scanned"


def test_layers_are_noticed_in_a_compressed_catalog():
    start = b"<</Type/ObjStm/Filter/FlateDecode>>\nstream\n"
    assert may_have_layers(start + zlib.compress(b"<</Type/Catalog/OCProperties 4 0 R>>" * 9) + b"\nendstream")
    assert not may_have_layers(start + zlib.compress(b"<</Type/Catalog>>") + b"\nendstream")


@pytest.mark.parametrize(
    "front_matter",
    [
        "---\ntitle: Tea\ndraft: true # for now\n---",
        "\ufeff---\r\n'Draft': \"True\"\r\n...",
        "---\n  title: Tea\n  published: no\n---",
        "---\nrobots: NOINDEX, follow\n---",
        "---\nrobots:\n- nofollow\n- noindex\n---",
        "+++\ndraft=true\n+++",
        '+++\n[params]\nrobots = ["none"]\n+++',
    ],
)
def test_markdown_that_is_not_to_be_published(front_matter):
    for text in ("secret", "secret " * 200_000):
        with pytest.raises(UnpublishedDocument, match="its front matter says"):
            words("a.md", f"{front_matter}\n{text}".encode())


@pytest.mark.parametrize("fields", ["draft: false", "published: 2024-01-31", "robots: index", "series:\n  draft: true"])
def test_markdown_that_is(fields):
    assert words("a.md", f"---\n{fields}\n---\ntea\n\ndraft: true".encode()) == "tea draft: true"


def test_a_page_that_becomes_a_draft_is_logged_and_not_found_even_by_name(site):
    site.page("/index.html", "<p>welcome")
    site.page("/prices.md", "Tea prices")
    assert site.crawl().search("prices").hits
    site.page("/prices.md", "---\ndraft: true\n---\nTea prices")
    assert not site.crawl().search("prices").hits
    logged = [(entry.url, entry.reason, entry.detail) for entry in site.index.log()]
    assert logged == [(BASE_URL + "prices.md", "noindex", "its front matter says draft: true")]
