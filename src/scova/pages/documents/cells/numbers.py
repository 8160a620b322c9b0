"""How does one section of a number format write an amount?"""

from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import NamedTuple

_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=2000, rounding=ROUND_HALF_UP)
_MAX_DENOMINATOR_DIGITS = 7


class Token(NamedTuple):
    """A lower-case code of the format, or else a piece of literal text."""

    code: str
    literal: str = ""

    @property
    def shown(self) -> str:
        """Where it has no meaning as a code."""
        return self.literal or self.code


def general(amount: float) -> str:
    return f"{amount:.15g}"


def number_writer(tokens: list[Token]) -> Callable[[float], str]:
    codes = [token.code for token in tokens]
    if codes == ["general"]:
        return general
    if not any(code in _DIGITS for code in codes):
        return lambda amount: "".join(general(amount) if it.code == "general" else it.shown for it in tokens).strip()
    exponent = next((at for at, code in enumerate(codes) if code in ("e+", "e-")), 0)
    slash = next((at for at in range(1, len(codes)) if codes[at] == "/" and codes[at - 1] in _DIGITS), 0)
    write = _scientific(tokens, exponent) if exponent else _fraction(tokens, slash) if slash else _Fixed(tokens).write

    def signed(amount: float) -> str:
        # Excel works with 15 digits, so 1.005 rounds up as it would on paper.
        shown = write(Decimal(f"{abs(amount):.15g}")).strip()
        return f"-{shown}" if amount < 0 and any(digit in shown for digit in "123456789") else shown

    return signed


class _Fixed:
    def __init__(self, tokens: list[Token]) -> None:
        codes = [token.code for token in tokens]
        places = [at for at, code in enumerate(codes) if code in _DIGITS] or [0]
        point = codes.index(".") if "." in codes else len(codes)
        last_whole = max((at for at in places if at < point), default=0)
        self._is_grouped = "," in codes[places[0] : last_whole]
        # A comma after the digits divides by a thousand.
        self._scale = 2 * codes.count("%") - 3 * codes[max(last_whole, places[0]) :].count(",")
        self._whole = [token for token in tokens[:point] if token.code != ","]
        self._rest = [token for token in tokens[point:] if token.code != ","]
        self.whole_places = sum(token.code in _DIGITS for token in self._whole)
        if not self.whole_places:
            self._whole.append(Token("#"))
        self._first = next(at for at, token in enumerate(self._whole) if token.code in _DIGITS)
        self._least_digits = sum(token.code == "0" for token in self._whole)
        decimals = [token.code for token in self._rest if token.code in _DIGITS]
        self._least_decimals = "".join(decimals).rfind("0") + 1
        self.step = Decimal(1).scaleb(-len(decimals))

    def write(self, amount: Decimal) -> str:
        whole, _, decimals = f"{_EXACT.quantize(amount.scaleb(self._scale), self.step):f}".partition(".")
        whole = whole.lstrip("0").zfill(self._least_digits)
        if self._is_grouped and len(whole) > 3:
            whole = f"{int(whole):0{len(whole) + (len(whole) - 1) // 3},}"
        pieces = []
        for at in range(len(self._whole) - 1, -1, -1):
            if (token := self._whole[at]).code in _DIGITS:
                cut = 0 if at == self._first or self._is_grouped else -1
                pieces.append(whole[cut:])
                whole = whole[:cut]
            else:
                pieces.append(token.shown)
        digits = iter(decimals.rstrip("0").ljust(self._least_decimals, "0"))
        return "".join(pieces[::-1] + [next(digits, "") if it.code in _DIGITS else it.shown for it in self._rest])


def _scientific(tokens: list[Token], at: int) -> Callable[[Decimal], str]:
    mantissa, power = _Fixed(tokens[:at]), _Fixed(tokens[at + 1 :])
    step, plus = max(mantissa.whole_places, 1), "+" if tokens[at].code == "e+" else ""

    def write(amount: Decimal) -> str:
        exponent = amount.adjusted() // step * step if amount else 0
        if _EXACT.quantize(amount.scaleb(-exponent), mantissa.step) >= 10**step:
            exponent += step
        sign = "-" if exponent < 0 else plus
        return f"{mantissa.write(amount.scaleb(-exponent))}E{sign}{power.write(Decimal(abs(exponent))) or 0}"

    return write


def _fraction(tokens: list[Token], slash: int) -> Callable[[Decimal], str]:
    start, end = slash, slash + 1
    while start and tokens[start - 1].code in _DIGITS:
        start -= 1
    while end < len(tokens) and (tokens[end].code in _DIGITS or tokens[end].literal.isdecimal()):
        end += 1
    below = "".join(token.shown for token in tokens[slash + 1 : end])[:_MAX_DENOMINATOR_DIGITS]
    fixed = int(below) if below.isdecimal() else 0
    before, after = _Fixed(tokens[:start]), "".join(token.shown for token in tokens[end:])

    def write(amount: Decimal) -> str:
        if fixed:
            above, under = int(amount * fixed + Decimal("0.5")), fixed
        else:
            above, under = Fraction(amount).limit_denominator(10 ** len(below) - 1).as_integer_ratio()
        whole, above = divmod(above, under) if before.whole_places else (0, above)
        part = f"{above}/{under}" if above or not before.whole_places else "" if whole else "0"
        return f"{before.write(Decimal(whole))}{part}{after}"

    return write
