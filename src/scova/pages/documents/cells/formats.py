"""How does Excel show a value that has this number format?

A format has up to four sections: for positive numbers, negative ones, zero and text. What depends on the reader's
country is shown the English way, except that such dates are written as 2024-01-31.
"""

import operator
import re
from collections.abc import Callable
from functools import lru_cache, partial

from scova.pages.documents.cells.dates import ISO_DAY, date_writer, is_date
from scova.pages.documents.cells.numbers import Token, general, number_writer

_ACCOUNTING = '{0};({0});"-";@'
BUILT_IN = {
    **dict(enumerate(("General", "0", "0.00", "#,##0", "#,##0.00"))),
    **dict.fromkeys((5, 6, 37, 38), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40), "#,##0.00;(#,##0.00)"),
    **dict(enumerate(("0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??", ISO_DAY, "d-mmm-yy", "d-mmm", "mmm-yy"), 9)),
    **dict(enumerate(("h:mm AM/PM", "h:mm:ss AM/PM", "h:mm", "h:mm:ss", f"{ISO_DAY} h:mm"), 18)),
    **dict.fromkeys((*range(27, 32), 36, *range(50, 59)), ISO_DAY),  # East Asian
    **dict.fromkeys(range(32, 36), "h:mm:ss"),
    **dict.fromkeys((41, 42), _ACCOUNTING.format("#,##0")),
    **dict.fromkeys((43, 44), _ACCOUNTING.format("#,##0.00")),
    **dict(enumerate(("mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@"), 45)),
}

_MAX_CODE_CHARS = 1000
_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"?|\\(?P<escaped>.)|(?P<space>[_*].)|\[\$(?P<currency>[^]-]*)(?:-(?P<locale>[^]]*))?\]'
    r"|\[(?P<relation>[<>=]{1,2})\s*(?P<bound>-?\d+(?:\.\d+)?)\]"
    r"|(?P<code>general|\[(?:h+|m+|s+)\]|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|[0#?.,%/@;])|\[[^]]*\]|(?P<plain>.)",
    re.IGNORECASE | re.DOTALL,
)
_RELATIONS = {"<": operator.gt, "<=": operator.ge, ">": operator.lt, ">=": operator.le, "=": operator.eq}


class _Section:
    def __init__(self) -> None:
        self.tokens: list[Token] = []
        self.condition: Callable[[float], bool] | None = None
        self.locale = ""

    @property
    def is_for_text(self) -> bool:
        return Token("@") in self.tokens

    def writer(self, from_1904: bool) -> Callable[[float], str]:
        return date_writer(self.tokens, self.locale, from_1904) if is_date(self.tokens) else number_writer(self.tokens)


class CellFormat:
    """An empty result means that the cell shows nothing, as with the format `;;;`."""

    def __init__(self, code: str, from_1904: bool = False) -> None:
        sections = _sections(code if 0 < len(code) <= _MAX_CODE_CHARS else "General")
        for_text = sections.pop() if len(sections) > 3 or sections[-1].is_for_text else None
        self._text = for_text.tokens if for_text and for_text.tokens != [Token("@")] else None
        self._conditions = [section.condition for section in sections]
        self._writers = [section.writer(from_1904) for section in sections] or [general]
        self._is_simple = len(self._writers) == 1 and not any(self._conditions)

    def text(self, text: str) -> str:
        if self._text is None or not text:
            return text
        return "".join(text if token.code in ("@", "general") else token.shown for token in self._text)

    def number(self, amount: float) -> str:
        try:
            return self._writers[0](amount) if self._is_simple else self._by_section(amount)
        except (ValueError, ArithmeticError):  # It is too large for a date, or not finite.
            return general(amount)

    def _by_section(self, amount: float) -> str:
        if any(self._conditions):
            fitting = (at for at, holds in enumerate(self._conditions) if holds is None or holds(amount))
            at = next(fitting, None)
            return general(amount) if at is None else self._writers[at](abs(amount) if at == 1 else amount)
        at = 1 if amount < 0 else 2 if amount == 0 and len(self._writers) > 2 else 0
        return self._writers[at](abs(amount))


def _sections(code: str) -> list[_Section]:
    sections = [_Section()]
    for found in _TOKEN.finditer(code):
        section = sections[-1]
        if found["code"] == ";":
            sections.append(_Section())
        elif found["code"]:
            section.tokens.append(Token(found["code"].lower()))
        elif found["relation"]:
            section.condition = partial(_RELATIONS.get(found["relation"], operator.ne), float(found["bound"]))
        else:
            section.locale = found["locale"] or section.locale
            literal = found["quoted"] or found["escaped"] or found["currency"] or found["plain"]
            if literal := " " if found["space"] else literal:
                section.tokens.append(Token("", literal))
    return sections


cell_format = lru_cache(maxsize=1024)(CellFormat)
GENERAL = CellFormat("General")
