"""Is a PDF's Arabic and Hebrew read in the right order, however its glyphs were drawn?"""

import pytest
from support.documents import pdf_of

# Each line is its glyphs from left to right. A glyph is a character, or several where `|` parts them.
LINES = {
    "حل المشكلات من خلال": "ل|لا|خ| |ن|م| |ت|لا|ك|ش|م|ل|ا| |ل|ح",
    "لغة Python 3.11 (مفتوحة) في 2024": "2024 يف )ةحوتفم( Python 3.11 ةغل",
    "مكتبة سلام": "ﻡﻼﺳ ﺔﺒﺘﻜﻣ",
    "שלום עולם, מסמך Open Office בעברית.": ".תירבעב Open Office ךמסמ ,םלוע םולש",
    "The word is שלום עליכם in Hebrew": "The word is םכילע םולש in Hebrew",
}


def pdf_with(glyphs, from_the_right):
    codes = {glyph: 0x41 + number for number, glyph in enumerate(dict.fromkeys(glyphs))}
    meanings = " ".join(f"<{code:02x}> <{glyph.encode('utf-16-be').hex()}>" for glyph, code in codes.items())
    to_unicode = f"{len(codes)} beginbfchar {meanings} endbfchar"
    drawn = [f"1 0 0 1 {50 + 7.2 * at:.1f} 700 Tm <{codes[glyph]:02x}> Tj" for at, glyph in enumerate(glyphs)]
    whole = f"50 700 Td <{bytes(map(codes.get, glyphs)).hex()}> Tj"
    stream = f"BT /F 12 Tf {' '.join(drawn[::-1]) if from_the_right else whole} ET"
    font = "<</Type/Font/Subtype/Type1/BaseFont/Courier/ToUnicode 6 0 R>>"
    return pdf_of(
        [
            "<</Type/Catalog/Pages 2 0 R>>",
            "<</Type/Pages/Kids[4 0 R]/Count 1>>",
            "<</Title(Sample)>>",
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F{font}>>>>/Contents 5 0 R>>",
            *(f"<</Length {len(it)}>>\nstream\n{it}\nendstream" for it in (stream, to_unicode)),
        ]
    )


@pytest.fixture(scope="module")
def index(module_site):
    for number, line in enumerate(LINES.values()):
        for from_the_right in (0, 1):
            glyphs = line.split("|") if "|" in line else list(line)
            module_site.page(f"{number}-{from_the_right}.pdf", pdf_with(glyphs, from_the_right))
    return module_site.crawl()


@pytest.mark.parametrize(("number", "text"), list(enumerate(LINES)))
@pytest.mark.parametrize("from_the_right", [0, 1])
def test_lines_are_in_reading_order(index, number, text, from_the_right):
    (hit,) = index.search(f'"{text.split()[1]}" url:{number}-{from_the_right}.pdf').hits
    assert hit.snippet == text
    assert [hit.snippet[start:end] for start, end in hit.highlights] == [text.split()[1].strip(",")]
