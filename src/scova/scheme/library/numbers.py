"""Which procedures work on numbers?"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise

from scova.scheme.builtins import Library
from scova.scheme.failures import Fault
from scova.scheme.numerals import RADIX_LETTERS, inexact, read_number, write_number
from scova.scheme.runtime import Runtime
from scova.scheme.values import Number, Value, Values

library = Library()
_Operation = Callable[[Value, Value], Value]


def _fold(run: Runtime, operation: _Operation, total: Number, numbers: tuple[Number, ...]) -> Number:
    for number in numbers:
        try:
            total = run.number(operation(total, number))
        except OverflowError:
            total = operation(inexact(total), inexact(number))
    return total


@library.define("+")
def add(run: Runtime, first: Number = 0, *rest: Number) -> Number:
    return _fold(run, operator.add, first, rest)


@library.define("*")
def multiply(run: Runtime, first: Number = 1, *rest: Number) -> Number:
    return _fold(run, operator.mul, first, rest)


@library.define("-")
def subtract(run: Runtime, first: Number, *rest: Number) -> Number:
    return _fold(run, operator.sub, first, rest) if rest else run.number(-first)


@library.define("/")
def divide(run: Runtime, first: Number, *rest: Number) -> Number:
    for number in (first, *rest):
        run.number(number)
    return _fold(run, _quotient, first, rest) if rest else _fold(run, _quotient, 1, (first,))


def _quotient(dividend: Number, divisor: Number) -> Number:
    if divisor == 0:
        if type(divisor) is not float:
            raise Fault("division by zero")
        return inexact(dividend) * math.copysign(math.inf, divisor)
    return Fraction(dividend, divisor) if type(dividend) is int and type(divisor) is int else dividend / divisor


def _comparison(holds: _Operation) -> Callable[..., bool]:
    def compare(run: Runtime, first: Number, second: Number, *rest: Number) -> bool:
        if rest or type(first) is not int or type(second) is not int:
            return all(holds(*couple) for couple in pairwise(map(run.number, (first, second, *rest))))
        return holds(first, second)

    return compare


def _whole(run: Runtime, number: Number) -> int:
    if not is_integer(number):
        raise Fault("expected an integer, got", number)
    return int(run.number(number))


def _like(result: Number, *arguments: Number) -> Number:
    """Inexact if any argument was."""
    return inexact(result) if float in map(type, arguments) else result


def _truncated_divmod(dividend: int, divisor: int) -> tuple[int, int]:
    quotient, remainder = divmod(dividend, divisor)
    return (quotient + 1, remainder - divisor) if remainder and quotient < 0 else (quotient, remainder)


def _division(rule: Callable[[int, int], tuple[int, int]], part: int | None) -> Callable[..., Value]:
    def divide_whole(run: Runtime, dividend: Number, divisor: Number) -> Value:
        if divisor == 0:
            raise Fault("division by zero")
        parts = rule(_whole(run, dividend), _whole(run, divisor))
        if part is None:
            return Values([_like(number, dividend, divisor) for number in parts])
        return _like(parts[part], dividend, divisor)

    return divide_whole


def _rounding(rule: Callable[[Value], int]) -> Callable[..., Number]:
    def round_number(run: Runtime, number: Number) -> Number:
        if type(number) is not float:
            return rule(run.number(number))
        return math.copysign(rule(number), number) if math.isfinite(number) else number

    return round_number


def _real(function: Callable[[float], float]) -> Callable[..., float]:
    def compute(number: Number) -> float:
        try:
            return function(inexact(number))
        except OverflowError:
            return math.inf
        except ValueError:
            raise Fault("there is no real result for", number) from None

    return compute


def _extreme(choose: Callable[[Value], Number]) -> Callable[..., Number]:
    def extreme(run: Runtime, first: Number, *rest: Number) -> Number:
        numbers = list(map(run.number, (first, *rest)))
        return math.nan if any(number != number for number in numbers) else _like(choose(numbers), *numbers)

    return extreme


library.add_each(
    _comparison, {"=": operator.eq, "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}
)
library.add_each(_rounding, {"floor": math.floor, "ceiling": math.ceil, "round": round, "truncate": math.trunc})
library.add_each(_real, {name: getattr(math, name) for name in ("exp", "sin", "cos", "tan", "asin", "acos")})
library.add_each(_extreme, {"min": min, "max": max})
library.define("floor/")(_division(divmod, None))
library.define("floor-quotient")(_division(divmod, 0))
library.define("modulo", "floor-remainder")(_division(divmod, 1))
library.define("truncate/")(_division(_truncated_divmod, None))
library.define("quotient", "truncate-quotient")(_division(_truncated_divmod, 0))
library.define("remainder", "truncate-remainder")(_division(_truncated_divmod, 1))


@library.define("number?", "real?", "complex?")
def is_number(value: Value) -> bool:
    return type(value) in (int, float, Fraction)


@library.define("rational?")
def is_rational(value: Value) -> bool:
    return is_number(value) and is_finite(value)


@library.define("integer?")
def is_integer(value: Value) -> bool:
    return type(value) is int or (type(value) is float and value.is_integer())


@library.define("exact-integer?")
def is_exact_integer(value: Value) -> bool:
    return type(value) is int


@library.define("finite?")
def is_finite(number: Number) -> bool:
    return type(number) is not float or math.isfinite(number)


def _test(holds: Callable[[Value], bool]) -> Callable[..., bool]:
    def test(number: Number) -> bool:
        return holds(number)

    return test


library.add_each(
    _test,
    {
        "exact?": lambda number: type(number) is not float,
        "inexact?": lambda number: type(number) is float,
        "nan?": lambda number: number != number,
        "infinite?": lambda number: number in (math.inf, -math.inf),
        "zero?": lambda number: number == 0,
        "positive?": lambda number: number > 0,
        "negative?": lambda number: number < 0,
    },
)


@library.define("odd?")
def is_odd(run: Runtime, number: Number) -> bool:
    return _whole(run, number) & 1 == 1


@library.define("even?")
def is_even(run: Runtime, number: Number) -> bool:
    return not is_odd(run, number)


@library.define("abs", "magnitude")
def absolute(run: Runtime, number: Number) -> Number:
    return run.number(abs(number))  # type: ignore[arg-type]


@library.define("square")
def square(run: Runtime, number: Number) -> Number:
    return multiply(run, number, number)


@library.define("gcd")
def gcd(run: Runtime, *numbers: Number) -> Number:
    return _like(_fold(run, math.gcd, 0, tuple(_whole(run, number) for number in numbers)), *numbers)


@library.define("lcm")
def lcm(run: Runtime, *numbers: Number) -> Number:
    return _like(_fold(run, math.lcm, 1, tuple(_whole(run, number) for number in numbers)), *numbers)


@library.define("numerator")
def numerator(run: Runtime, number: Number) -> Number:
    return _like(exact(run, number).numerator, number)


@library.define("denominator")
def denominator(run: Runtime, number: Number) -> Number:
    return _like(exact(run, number).denominator, number)


@library.define("exact", "inexact->exact")
def exact(run: Runtime, number: Number) -> Value:
    if not is_finite(number):
        raise Fault("there is no exact number for", number)
    return run.number(Fraction(number))


library.define("inexact", "exact->inexact")(inexact)


@library.define("expt")
def power(run: Runtime, base: Number, exponent: Number) -> Number:
    if base == 0 and exponent < 0:
        raise Fault("division by zero")
    if type(exponent) is int and not isinstance(base, float):
        size = max(abs(base.numerator), base.denominator)
        run.need_bits(math.log2(size) * inexact(abs(exponent)) if size > 1 else exponent.bit_length())
        return run.number(Fraction(base) ** exponent)
    result = _real(lambda value: math.pow(value, inexact(exponent)))(base)
    return -result if result == math.inf and base < 0 and exponent % 2 == 1 else result


@library.define("sqrt")
def square_root(run: Runtime, number: Number) -> Number:
    if not isinstance(run.number(number), float) and number >= 0:
        ratio = Fraction(number)
        root = Fraction(math.isqrt(ratio.numerator), math.isqrt(ratio.denominator))
        if root * root == number:
            return run.number(root)
        if inexact(number) == math.inf:
            return inexact(root)
    return _real(math.sqrt)(number)


@library.define("exact-integer-sqrt")
def integer_square_root(run: Runtime, number: int) -> Values:
    if run.number(number) < 0:
        raise Fault("there is no real result for", number)
    root = math.isqrt(number)
    return Values([root, number - root * root])


@library.define("log")
def logarithm(number: Number, base: Number | None = None) -> Number:
    if base is not None:
        return _quotient(logarithm(number), logarithm(base))
    if number == 0:
        return -math.inf
    return math.log(number) if type(number) is int and number > 0 else _real(math.log)(number)


@library.define("atan")
def arctangent(y: Number, x: Number = 1) -> float:
    return math.atan2(inexact(y), inexact(x))


@library.define("number->string")
def number_to_string(run: Runtime, number: Number, radix: int = 10) -> str:
    if _checked_radix(radix) != 10 and type(number) is float:
        raise Fault("an inexact number can be written only in radix 10")
    return run.text(write_number(run.number(number), radix))


@library.define("string->number")
def string_to_number(run: Runtime, text: str, radix: int = 10) -> Value:
    run.spend(len(text))
    number = read_number(text, run.limits.number_bits, _checked_radix(radix))
    return False if number is None else number


def _checked_radix(radix: int) -> int:
    if radix not in RADIX_LETTERS:
        raise Fault("the radix must be 2, 8, 10 or 16, not", radix)
    return radix
