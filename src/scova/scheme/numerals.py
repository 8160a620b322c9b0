"""How are numbers written and read?"""

import math
import re
from decimal import Decimal
from fractions import Fraction

from scova.scheme.failures import LimitError
from scova.scheme.values import Number

RADIX_LETTERS = {2: "b", 8: "o", 10: "d", 16: "x"}
_RADIXES = {letter: radix for radix, letter in RADIX_LETTERS.items()}
_PREFIX = re.compile(r"(?:#[bodx](?:#[ei])?|#[ei](?:#[bodx])?)?")
_DECIMAL = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e([+-]?[0-9]+))?")
_DIGITS = {2: "[01]+", 8: "[0-7]+", 10: "[0-9]+", 16: "[0-9a-f]+"}
_RATIONAL = {radix: re.compile(f"([+-]?{digits})(?:/({digits}))?") for radix, digits in _DIGITS.items()}
_SHORT_DIGITS = 9
_NOT_FINITE = {"+inf.0": math.inf, "-inf.0": -math.inf, "+nan.0": math.nan, "-nan.0": math.nan}


def read_number(text: str, max_bits: int, radix: int = 10) -> Number | None:
    """The number that `text` spells, or None if it spells none."""
    if len(text) <= _SHORT_DIGITS and text.isascii() and text.isdigit() and radix == 10:
        return int(text)
    text = text.lower()
    prefix = match[0] if (match := _PREFIX.match(text)) else ""
    text = text[len(prefix) :]
    radix = next((_RADIXES[letter] for letter in prefix if letter in _RADIXES), radix)
    if text in _NOT_FINITE:
        return None if "e" in prefix else _NOT_FINITE[text]
    if match := _RATIONAL[radix].fullmatch(text):
        _check_size(max(len(match[1]), len(match[2] or "")) * math.log2(radix), max_bits)
        number: int | Fraction = _read_integer(match[1], radix)
        if match[2]:
            denominator = _read_integer(match[2], radix)
            if denominator == 0:
                return None
            number = Fraction(number, denominator)
    elif radix == 10 and (match := _DECIMAL.fullmatch(text)):
        if "e" not in prefix:
            return float(text)
        _check_size((len(text) + abs(float(match[1] or 0))) * math.log2(10), max_bits)
        number = Fraction(Decimal(text))
    else:
        return None
    if "i" in prefix:
        return inexact(number)
    return number.numerator if number.denominator == 1 else number


def write_number(number: Number, radix: int = 10) -> str:
    if isinstance(number, float):
        if math.isfinite(number):
            return repr(number).replace("e+", "e").replace("e-0", "e-")
        return "+nan.0" if math.isnan(number) else "+inf.0" if number > 0 else "-inf.0"
    if not isinstance(number, int):
        return f"{write_number(number.numerator, radix)}/{write_number(number.denominator, radix)}"
    # Decimal is exempt from Python's own cap on the digits of an integer.
    return str(Decimal(number)) if radix == 10 else format(number, RADIX_LETTERS[radix])


def inexact(number: Number) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def _read_integer(digits: str, radix: int) -> int:
    return int(Decimal(digits)) if radix == 10 else int(digits, radix)


def _check_size(bits: float, max_bits: int) -> None:
    if bits > max_bits:
        raise LimitError(f"a number passed the number size limit of {max_bits:,} bits")
