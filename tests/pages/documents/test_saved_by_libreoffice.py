"""Does a document say the same in every format that LibreOffice saves it in? Every hidden word here is `secret`."""

import random
import re
import subprocess
from contextlib import suppress

import pytest
from support.documents import words
from support.site import system_program

from scova.pages.documents.convert import UnreadableDocument, to_html
from scova.pages.documents.kinds import media_type_of_name

PREFIXES = {name: name for name in ("office", "text", "style", "table", "presentation")}
PREFIXES |= {"draw": "drawing", "svg": "svg-compatible", "number": "datastyle"}
HIDDEN = '<style:text-properties text:display="none"/>'
POSTCODE = 'table:style-name="Z" office:value-type="float" office:value="2139"'
SIZE = 'svg:width="9cm" svg:height="2cm"'


def flat(kind, body, styles="", automatic_styles="", masters=""):
    names = " ".join(f'xmlns:{it}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for it, name in PREFIXES.items())
    return f"""<?xml version="1.0"?><office:document {names} xmlns:dc="http://purl.org/dc/elements/1.1/"
    xmlns:xlink="http://www.w3.org/1999/xlink" office:mimetype="application/vnd.oasis.opendocument.{kind}">
    <office:meta><dc:title>Tea Plän</dc:title></office:meta><office:styles>{styles}</office:styles>
    <office:automatic-styles>{automatic_styles}</office:automatic-styles>
    <office:master-styles>{masters}</office:master-styles>
    <office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"""


def note(text, kind="footnote"):
    return f'<text:note text:note-class="{kind}"><text:note-body><text:p>{text}</text:p></text:note-body></text:note>'


def box(text, attributes=""):
    return f"<draw:frame {SIZE} {attributes}><draw:text-box><text:p>{text}</text:p></draw:text-box></draw:frame>"


def row(*cells, attributes=""):
    return f"<table:table-row {attributes}>{''.join(cells)}</table:table-row>"


def cell(text, attributes="", tag="table-cell"):
    return f"<table:{tag} {attributes}><text:p>{text}</text:p></table:{tag}>"


TEXT = flat(
    "text",
    f"""<text:tracked-changes><text:changed-region text:id="c"><text:deletion><office:change-info>
    <dc:date>2020-01-01T00:00:00</dc:date></office:change-info><text:p>secret</text:p></text:deletion>
    </text:changed-region></text:tracked-changes>
    <text:h text:style-name="Heading_20_1" text:outline-level="1">Brewing</text:h>
    <text:p>Green 绿茶 чай café 𠮷 <text:span text:style-name="T">secret{note("secret")}</text:span>tea
    <text:change text:change-id="c"/><text:span text:style-name="Unseen">secret</text:span>
    <office:annotation><text:p>secret</text:p></office:annotation>
    <text:a xlink:href="http://example.org/secret">leaves</text:a>{note("footnote")}
    steep{note("endnote", "endnote")} slowly</text:p>
    <text:p text:style-name="Draft">secret</text:p><text:p>{box("boxed", 'text:anchor-type="paragraph"')}</text:p>
    <table:table><table:table-column table:number-columns-repeated="2"/>{row(cell("left"), cell("right"))}</table:table>
    <text:p>end</text:p>""",
    f"""<style:style style:name="Draft" style:family="paragraph">{HIDDEN}</style:style>
    <style:style style:name="Unseen" style:family="text">{HIDDEN}</style:style>
    <style:style style:name="Heading_20_1" style:display-name="Heading 1" style:family="paragraph"/>""",
    f'<style:style style:name="T" style:family="text">{HIDDEN}</style:style><style:page-layout style:name="P"/>',
    """<style:master-page style:name="Standard" style:page-layout-name="P">
    <style:header><text:p>secret</text:p></style:header></style:master-page>""",
)
SHEETS = flat(
    "spreadsheet",
    f"""<table:table table:name="Prices"><table:table-column/><table:table-column table:visibility="collapse"/>
    {row(cell("绿茶"), cell("secret"), cell("02139", POSTCODE))}
    {row(cell("secret"), attributes='table:visibility="collapse"')}
    {row(cell("merged", 'table:number-rows-spanned="2"'))}{row(cell("secret", tag="covered-table-cell"))}</table:table>
    <table:table table:name="secret" table:style-name="H">{row(cell("secret"))}</table:table>""",
    automatic_styles="""<number:number-style style:name="N">
    <number:number number:min-integer-digits="5" number:decimal-places="0"/></number:number-style>
    <style:style style:name="Z" style:family="table-cell" style:data-style-name="N"/>
    <style:style style:name="H" style:family="table"><style:table-properties table:display="false"/></style:style>""",
)
SLIDES = flat(
    "presentation",
    f"""<draw:page>{box("Green 绿茶")}{box("secret", 'draw:display="none"')}
    <presentation:notes>{box("secret", 'presentation:class="notes"')}</presentation:notes></draw:page>
    <draw:page draw:style-name="H">{box("secret")}</draw:page><draw:page>{box("tea")}</draw:page>""",
    automatic_styles="""<style:style style:name="H" style:family="drawing-page">
    <style:drawing-page-properties presentation:visibility="hidden"/></style:style>""",
)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder, sources = tmp_path_factory.mktemp("office"), {"fodt": TEXT, "fods": SHEETS, "fodp": SLIDES}

    def save(source, extension):
        if not (path := folder / f"a.{extension}").exists():
            (folder / f"a.{source}").write_text(sources[source], "utf-8")
        if not path.exists():
            profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
            command = [system_program("soffice"), profile, "--headless", "--convert-to", extension, f"a.{source}"]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return path.read_bytes()

    return save


@pytest.mark.parametrize("extension", ["doc", "rtf", "dotx", "ott", "fodt"])
def test_a_text_shows_its_notes_and_boxes_and_nothing_hidden(saved, extension):
    body = saved("fodt", extension)
    phrase = "Brewing Green 绿茶 чай café 𠮷 tea leaves steep slowly"
    found = words(f"a.{extension}", body)
    assert found.startswith(phrase)
    assert sorted(found.removeprefix(phrase).split()) == ["boxed", "end", "endnote", "footnote", "left", "right"]
    html = to_html(body, media_type_of_name(f"a.{extension}"), "https://example.org/a")
    assert re.search("<title>Tea Plän</title>.*<h1>Brewing</h1>", html)


@pytest.mark.parametrize("extension", ["xls", "xltx", "fods"])
def test_a_workbook_shows_its_cells_as_formatted_and_nothing_hidden(saved, extension):
    assert words(f"a.{extension}", saved("fods", extension)) == "Prices 绿茶 02139 merged"


@pytest.mark.parametrize("extension", ["ppt", "fodp"])
def test_a_presentation_shows_its_slides_and_nothing_hidden(saved, extension):
    assert words(f"a.{extension}", saved("fodp", extension)) == "Green 绿茶 tea"


@pytest.mark.parametrize("name", ["a.docx", "a.xls", "a.txt", "a.pdf", "minutes"])
@pytest.mark.parametrize("extension", ["doc", "rtf", "dotx"])
def test_the_bytes_decide_and_not_the_name(saved, name, extension):
    assert words(name, saved("fodt", extension)).startswith("Brewing Green")


@pytest.mark.parametrize(("source", "extension"), [("fodt", "doc"), ("fodt", "rtf"), ("fods", "xls"), ("fodp", "ppt")])
def test_damage_is_read_past_or_refused_with_a_cause(saved, source, extension):
    chance, whole, read = random.Random(1), saved(source, extension), 0
    for _ in range(60):
        body = bytearray(whole[: chance.choice([None, None, chance.randrange(len(whole))])])
        for _ in range(len(body) // 500):
            body[chance.randrange(len(body))] = chance.choice([0, 1, 0x7B, 0x7F, 0xFF])
        with suppress(UnreadableDocument):
            read += bool(words(f"a.{extension}", bytes(body)))
    assert read
