"""Which words is an identifier such as `HashMap` or `sha256` made of?"""

import re

from scova.text.fold import fold

# A longer token is a hash or encoded data, whose pieces mean nothing.
MAX_IDENTIFIER_LENGTH = 80

# Over a token's shape: capitals with a plural s (URLs), capitals before a word (XMLParser), a word, or digits.
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_HEXADECIMAL = re.compile(r"(?:0x)?[0-9a-fA-F]{12,}")


def parts(form: str) -> list[str]:
    """The folded parts of a token as written: `XMLHttpRequest2` has xml, http, request and 2; `Tea` has none."""
    if not form.isascii():
        return [fold(form[start:end]) for start, end in part_spans(form)]
    found = _PART.findall(form) if _may_have_parts(form) else ()
    return " ".join(found).lower().split() if len(found) > 1 else []


def part_spans(form: str) -> list[tuple[int, int]]:
    """Where each part of a token lies, as character ranges; nothing if the token is all one word."""
    if not _may_have_parts(form):
        return []
    shape = form if form.isascii() else "".join(map(_shape, form))
    spans = [match.span() for match in _PART.finditer(shape)]
    return spans if len(spans) > 1 else []


def _may_have_parts(form: str) -> bool:
    if form.isalpha():
        return not (form[1:].islower() or form.isupper()) and 1 < len(form) <= MAX_IDENTIFIER_LENGTH
    return len(form) <= MAX_IDENTIFIER_LENGTH and not form.isdigit() and not _HEXADECIMAL.fullmatch(form)


def _shape(character: str) -> str:
    if character.isascii():
        return character
    return "A" if character.isupper() else "0" if character.isdigit() else "a"
