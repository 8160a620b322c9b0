"""Small PDF and office files, written byte by byte so that a test shows what is in them."""

import io
import struct
import zipfile
from collections.abc import Mapping, Sequence

import turbohtml

from scova.pages.documents.convert import to_html
from scova.pages.documents.kinds import media_type_of_name

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"


def pdf(pages: Sequence[Sequence[str | bytes]], title: str = "") -> bytes:
    """Each page is its lines. A line that is not ASCII is set in a standard Chinese font; bytes are PDF operators."""
    chinese = (
        "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
        "/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
    )
    latin = "/Type/Font/Subtype/Type1/BaseFont/Helvetica"
    fonts = f"<</Font<</L<<{latin}>>/M<<{latin}/ToUnicode {4 + 2 * len(pages)} 0 R>>/C{chinese}>>>>"
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<</Title<FEFF{title.encode('utf-16-be').hex()}>>>",
    ]
    for lines in pages:
        stream = f"BT 14 TL 50 750 Td {' '.join(map(_shown, lines))} ET"
        contents = len(objects) + 2
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources{fonts}/Contents {contents} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    mathematical_x = "1 beginbfchar <78> <D835DC65> endbfchar"  # what an x stands for in the font M
    objects.append(f"<</Length {len(mathematical_x)}>>\nstream\n{mathematical_x}\nendstream")
    return pdf_of(objects)


def pdf_of(objects: Sequence[str]) -> bytes:
    """The first object is the catalog, and the third holds the title."""
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, text in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{text}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<</Size {size}/Root 1 0 R/Info 3 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n{table}{trailer}".encode()


def scan(text):
    """A PDF whose one page is a picture of this text."""
    import pypdfium2

    picture = pypdfium2.PdfDocument(pdf([[text]]))[0].render(scale=3, grayscale=True, crop=(30, 700, 400, 30))
    size, pixels = f"{picture.width} 0 0 {picture.height}", picture.to_numpy().tobytes().hex()
    image = f"/Subtype/Image/Width {picture.width}/Height {picture.height}/ColorSpace/DeviceGray/BitsPerComponent 8"
    drawing = f"q .33 0 0 .33 0 0 cm {size} 0 0 cm /I Do Q"
    page = "<</Type/Page/Parent 2 0 R/MediaBox[0 0 182 62]/Resources<</XObject<</I 6 0 R>>>>/Contents 5 0 R>>"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[4 0 R]/Count 1>>", "<<>>", page]
    objects.append(f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream")
    return pdf_of([*objects, f"<<{image}/Filter/ASCIIHexDecode/Length {len(pixels)}>>\nstream\n{pixels}\nendstream"])


def with_password(name: str) -> bytes:
    """A PDF, Office or OpenDocument file, as its name says, with the marks of one that needs a password."""
    if name.endswith(".pdf"):
        lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'0a' * 32}>/U<{'0b' * 32}>>>/ID[<01><01>]/Root"
        return pdf([["sealed"]]).replace(b"/Root", lock.encode())
    if name.endswith("x"):
        return b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(1024, b"\0") + "EncryptedPackage".encode("utf-16-le")
    return zipped({"META-INF/manifest.xml": "<m><encryption-data/></m>", "content.xml": b"\x8f\x03"})


def _shown(line: str | bytes) -> str:
    if isinstance(line, bytes):
        return line.decode()
    return f"/L 12 Tf <{line.encode().hex()}> '" if line.isascii() else f"/C 12 Tf <{line.encode('utf-16-be').hex()}> '"


def with_parts(package: bytes, parts: Mapping[str, str]) -> bytes:
    """The same zip file with these parts added or replaced."""
    with zipfile.ZipFile(io.BytesIO(package)) as archive:
        return zipped({name: archive.read(name) for name in archive.namelist()} | dict(parts))


def zipped(parts: Mapping[str, str | bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def relations(*targets: tuple[str, str]) -> str:
    rows = (
        f'<Relationship Id="r{number}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets)
    )
    return f"<Relationships>{''.join(rows)}</Relationships>"


def _office(main: str, title: str, parts: Mapping[str, str]) -> bytes:
    core = f'<c xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{title}</dc:title><dc:creator>x</dc:creator></c>'
    root = relations(("officeDocument", main), ("core-properties", "docProps/core.xml"))
    return zipped({"_rels/.rels": root, "docProps/core.xml": core, **parts})


def paragraph(text: str, style: str = "Normal") -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'


def docx(body: str, title: str = "", footnotes: str = "") -> bytes:
    """The style `Titolo1` is what an Italian Word calls its first heading."""
    style = '<w:style w:styleId="Titolo1"><w:name w:val="heading 1"/></w:style>'
    parts = {
        "word/_rels/document.xml.rels": relations(("styles", "styles.xml"), ("footnotes", "footnotes.xml")),
        "word/document.xml": f'<w:document xmlns:w="{_WORD}"><w:body>{body}</w:body></w:document>',
        "word/styles.xml": f'<w:styles xmlns:w="{_WORD}">{style}</w:styles>',
        "word/footnotes.xml": f'<w:footnotes xmlns:w="{_WORD}">{footnotes}</w:footnotes>',
    }
    return _office("word/document.xml", title, parts)


def pptx(slides: Sequence[Mapping[str, str]]) -> bytes:
    """Each slide maps a placeholder's type to its text. The files are numbered against the order shown."""
    names = [f"slides/slide{len(slides) - number}.xml" for number in range(len(slides))]
    listed = "".join(f'<p:sldId id="{256 + number}" r:id="r{number}"/>' for number in range(len(slides)))
    parts = {
        "ppt/presentation.xml": f'<p:presentation xmlns:p="p" xmlns:r="{_RELATIONS}">{listed}</p:presentation>',
        "ppt/_rels/presentation.xml.rels": relations(*(("slide", name) for name in names)),
    }
    for name, slide in zip(names, slides, strict=True):
        shapes = "".join(
            f'<p:sp><p:nvPr><p:ph type="{kind}"/></p:nvPr><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:sp>'
            for kind, text in slide.items()
        )
        parts[f"ppt/{name}"] = f'<p:sld xmlns:p="p" xmlns:a="{_DRAWING}">{shapes}</p:sld>'
    return _office("ppt/presentation.xml", "PowerPoint Presentation", parts)


def slide(shapes: str, attributes: str = "") -> bytes:
    """A presentation of one slide."""
    return with_parts(pptx([{}]), {"ppt/slides/slide1.xml": f"<p:sld {attributes}>{shapes}</p:sld>"})


def xlsx(rows: str, strings: Sequence[str] = ()) -> bytes:
    """A sheet with these rows and a hidden one that says `salaries`. Style 1 is a date."""
    sheets = '<sheet name="Prices" r:id="r0"/><sheet name="Staff" state="hidden" r:id="r1"/>'
    hidden = '<row><c t="inlineStr"><is><t>salaries</t></is></c></row>'
    parts = {
        "xl/workbook.xml": f'<workbook xmlns:r="{_RELATIONS}"><sheets>{sheets}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": relations(
            ("worksheet", "/xl/one.xml"), ("worksheet", "two.xml"), ("sharedStrings", "sst.xml"), ("styles", "st.xml")
        ),
        "xl/one.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        "xl/two.xml": f"<worksheet><sheetData>{hidden}</sheetData></worksheet>",
        "xl/sst.xml": f"<sst>{''.join(f'<si><t>{text}</t></si>' for text in strings)}</sst>",
        "xl/st.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
    }
    return _office("xl/workbook.xml", "", parts)


def opendocument(body: str, styles: str = "") -> bytes:
    prefixes = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{prefix}:1.0"'
        for prefix in ("office", "text", "table", "draw", "presentation", "style")
    )
    inside = f"<office:automatic-styles>{styles}</office:automatic-styles><office:body>{body}</office:body>"
    content = f"<office:document-content {prefixes}>{inside}</office:document-content>"
    return zipped({"content.xml": content})


def words(name, body, findings=None):
    """The text that is read from a file of this name."""
    html = to_html(body, media_type_of_name(name), f"https://example.org/{name}", findings=findings)
    return " ".join(turbohtml.parse(html.replace("<", " <")).select_one("body").text.split())


def compound_file(tree):
    """The container of Office's older formats. `tree` maps a name to a stream under 4,096 bytes, or to another tree."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    entries, small, small_chain = [], bytearray(), []

    def chain(first, size, unit):
        return [*range(first + 1, first + -(-size // unit)), end]

    def add(name, content, kind, sibling=free):
        number, child, start, size = len(entries), free, end, 0
        entries.append(None)
        if isinstance(content, dict):
            for inner, value in content.items():
                child = add(inner, value, 1 if isinstance(value, dict) else 2, child)
        elif content:
            start, size = len(small_chain), len(content)
            small_chain.extend(chain(start, size, 64))
            small.extend(content + bytes(-size % 64))
        entries[number] = [name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, free, sibling, child, start, size]
        return number

    add("Root Entry", tree, 5)
    entries[0][-2:] = 1, len(small)
    directory = b"".join(struct.pack("<64sHBBIII36xIQ", *entry) for entry in entries)
    sectors, starts, body = [0xFFFFFFFD], [], b""
    for part in (small, struct.pack(f"<{len(small_chain)}I", *small_chain), directory):
        starts.append(len(sectors))
        sectors += chain(len(sectors), len(part), 512)
        body += part + bytes(-len(part) % 512)
    counts = (1, starts[2], 0, 4096, starts[1], starts[2] - starts[1], end, 0, 0)
    head = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H10x9I", 0x3E, 3, 0xFFFE, 9, 6, *counts)
    return head.ljust(512, b"\xff") + struct.pack(f"<{len(sectors)}I", *sectors).ljust(512, b"\xff") + body
