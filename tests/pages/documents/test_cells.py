"""Is a cell found as its number format shows it?"""

import hashlib
import random
import struct

import pytest
from support.documents import with_parts, words, xlsx

from scova.pages.documents.cells.formats import CellFormat
from scova.pages.documents.legacy.excel_lock import _rc4, _xor, unlocked


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("General", 0.1 + 0.2, "0.3"),
        ("00000", 2139, "02139"),
        ("0%", 0.15, "15%"),
        ("0.00", 1.005, "1.01"),
        ("0.00", -0.001, "0.00"),
        ("#,##0.00", -1234.5, "-1,234.50"),
        ("#.##", 0.5, ".5"),
        ('#,##0.0,, "M"', 1234567890, "1,234.6 M"),
        ("[$€-407] #,##0;[Red]\\(#,##0\\)", -1234, "(1,234)"),
        ('_("$"* #,##0.00_);_("$"* (#,##0.00);_("$"* "-"??_);_(@_)', 0, "$ -"),
        ("000-00-0000", 12345678, "012-34-5678"),
        ("[<=9999999]###-####;(###) ###-####", 6175551234, "(617) 555-1234"),
        ('"INV-"0000', 42, "INV-0042"),
        ("0.00E+00", 0.00099999, "1.00E-03"),
        ("##0.0E+0", 12345, "12.3E+3"),
        ("# ?/?", 2.75, "2 3/4"),
        ("?/8", 0.5, "4/8"),
        ("[h]:mm", 1.5625, "37:30"),
        ("h:mm AM/PM", 0.5625, "1:30 PM"),
        ("mm:ss.00", 61.25 / 86400, "01:01.25"),
        ("dd/mm/yyyy hh:mm", 45322.5, "31/01/2024 12:00"),
        ("dddd, mmmm d, yyyy", 45322, "Wednesday, January 31, 2024"),
        ("d-mmm-yy;@", 45322, "31-Jan-24"),
        ('yyyy"年"m"月"d"日"', 45322, "2024年1月31日"),
        ("[$-410]d mmmm yyyy", 45322, "2024-01-31"),
        ("yyyy", 1e30, "1e+30"),
        ("@", 7, "7"),
    ],
)
def test_a_number_is_shown_as_excel_shows_it(code, value, shown):
    assert CellFormat(code).number(value) == shown


def test_a_workbook_uses_built_in_formats_and_its_own():
    formats = '<numFmt numFmtId="164" formatCode="00000"/><numFmt numFmtId="165" formatCode="[h]:mm"/>'
    styles = "".join(f'<xf numFmtId="{number}"/>' for number in (164, 9, 4, 165))
    cells = "".join(f'<c s="{style}"><v>{value}</v></c>' for style, value in enumerate((2139, 0.15, 1234.5, 1.5625)))
    body = with_parts(xlsx(f"<row>{cells}</row>"), {"xl/st.xml": f"<s>{formats}<cellXfs>{styles}</cellXfs></s>"})
    assert words("a.xlsx", body) == "Prices 02139 15% 1,234.50 37:30"


def test_grouped_decimals_agree_with_pythons():
    chance = random.Random(1)
    for _ in range(500):
        places, amount = chance.randrange(1, 5), chance.choice([-1, 1]) * 10 ** chance.uniform(0, 8)
        assert CellFormat("#,##0." + "0" * places).number(amount) == f"{amount:,.{places}f}"


def test_any_format_shows_any_value():
    chance = random.Random(1)
    pieces = [*'0#?.,%/@;"\\_*[]ymdhs1 ', "E+", "AM/PM", "[h]", "[>5]", "General"]
    for _ in range(3000):
        shape = CellFormat("".join(chance.choices(pieces, k=chance.randrange(8))))
        for value in (0.0, -1.5, 45322.25, 1e308, float("inf"), float("nan")):
            assert len(shape.number(value)) < 1000


@pytest.mark.parametrize(("password", "opens"), [("VelvetSweatshop", True), ("its own", False)])
def test_a_workbook_that_excel_opens_without_asking_is_unlocked(password, opens):
    assert _xor(b"Plaintext", _rc4(b"Key", 9)).hex() == "bbf316e8d940af0ad3"
    salt, check = b"s" * 16, b"c" * 16
    secret = hashlib.md5((hashlib.md5(password.encode("utf-16-le")).digest()[:5] + salt) * 16).digest()[:5]
    keys = _rc4(hashlib.md5(secret + bytes(4)).digest(), 65)
    lock = struct.pack("<5H", 0x2F, 54, 1, 1, 1) + salt + _xor(check + hashlib.md5(check).digest(), keys)
    clear = unlocked(lock + struct.pack("<2H", 0x204, 3) + _xor(b"tea", keys[62:]))
    assert clear.endswith(b"tea") if opens else clear is None


@pytest.mark.parametrize("odd_kind", [0x0018, 0x001C], ids=["name", "comment"])
def test_an_odd_record_beside_the_cells_does_not_cost_an_old_workbook(odd_kind):
    def records(*rows):
        return b"".join(struct.pack("<HH", kind, len(data)) + data for kind, data in rows)

    def head(sheet_at):
        sheet = (0x0085, struct.pack("<I2xBx1s", sheet_at, 1, b"A"))
        return records((0x0809, struct.pack("<HH12x", 0x600, 0x05)), (0x00E0, bytes(20)), sheet, odd, end)

    odd, end = (odd_kind, b"?"), (0x000A, b"")
    cell = (0x0204, struct.pack("<6xHx3s", 3, b"tea"))
    sheet = records((0x0809, struct.pack("<HH12x", 0x600, 0x10)), cell, odd, end)
    assert words("a.xls", head(len(head(0))) + sheet) == "A tea"
