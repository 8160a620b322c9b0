"""What does one typed term, or one quoted string, search for?

Punctuation that belongs to prose is let go, so that pasted sentences work. Any other is part of what is asked for.
"""

import re
from itertools import pairwise

from scova.query.tree import Compound, Literal, Phrase, Text, Wildcard, Word
from scova.text.dictionary import NO_WORDS, LoadDictionary, is_unspaced, pieces
from scova.text.fold import fold, fold_all, fold_text
from scova.text.tokens import MAX_TOKEN_BYTES, is_ideograph, split_tokens, token_spans

_QUOTES = "\"'`ʼ׳״‘’‚“”„‟«»‹›「」『』《》〈〉〝〞"
_DASHES = "‐‑‒–—―〜־"
_STOPS = ",;:!?¿¡…。、·・•،؛؟।॥۔։។៕၊။።፣་།"
_PROSE = frozenset(f"{_QUOTES}{_DASHES}{_STOPS}.-/()[]{{}}【】〔〕")
_OPENING = f"{_QUOTES}{_DASHES},;¿¡…。、·・•([{{【〔/"
_CLOSING = f"{_QUOTES}{_DASHES}{_STOPS}.()]}}【】〔〕/"
# These join the pieces of one word or name, which are then sought side by side.
_JOINERS = frozenset({"-", "_", "/", ":", ".", "'", "’", "ʼ", "‐", "‑", "–", "·", "־", "׳", "״", "་"})

_ELIDED = re.compile(
    r"(?:(?:[cdjlmnstv]|qu|jusqu|lorsqu|puisqu|quoiqu|un|gl|(?:a|co|da|de|ne|su|que|be)(?:ll|gl)|quest|quant|quell|nessun"
    r"|ciascun|tutt|sant|senz|anch|com|cos|dov|ch|po)['’ʼ](?=[aeiouyhàâäéèêëìîïòôöùûüœæ\d]))+",
    re.IGNORECASE,
)
_POSSESSIVE = re.compile(r"(?<=\w\w)['’]s\Z", re.IGNORECASE)
_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+]*://")
# A star beside these is a program's, as in `**kwargs`, `count(*)`, `/*` and `x*=2`.
_NO_WILDCARD = re.compile(r"\*\*|\(\*|\*[)=/,;]|/\*(?![.\w])")
_WILDCARDS_AS_LETTERS = str.maketrans("*?", "xx")


def term(typed: str, dictionary: LoadDictionary | None = None) -> Text | None:
    """The node for a term without white space; None if it is only a sentence's punctuation."""
    if typed.isascii() and typed.isalnum():
        return Word(typed[:MAX_TOKEN_BYTES].lower(), typed)
    if "*" in typed and (glob := _wildcard(typed)):
        return glob
    if is_unspaced(typed):
        return _unspaced(typed, dictionary)
    return _spaced(typed)


def phrase(typed: str) -> Phrase | Literal | None:
    """The node for the text between quotes; None if it is blank."""
    text = " ".join(typed.split())
    tokens, gaps = _split(text)
    if not tokens:
        return symbols(text) if text else None
    marks = [gap if _is_code(gap) else "" for gap in gaps]
    marks[1:-1] = [mark.replace(" ", "") for mark in marks[1:-1]]
    marks[0], marks[-1] = _leading(marks[0]), _trailing(marks[-1])
    words = tuple(fold_all(tokens))
    return Literal(words, tuple(marks), text) if any(marks) else Phrase(words, text)


def symbols(typed: str) -> Literal:
    """Punctuation sought for its own sake."""
    return Literal((), (typed,), typed)


def _spaced(typed: str) -> Text | None:
    tokens, gaps = _split(typed)
    if not tokens:
        return symbols(typed.rstrip(",")) if _is_code(typed) else None
    before, after = _leading(gaps[0]), _trailing(gaps[-1])
    text = before + typed[len(gaps[0]) : len(typed) - len(gaps[-1])] + after
    if not before and len(tokens) > 1 and (elided := _ELIDED.match(text)):
        return _spaced(text[elided.end() :])
    if _POSSESSIVE.search(text):
        return _spaced(text[:-2])
    if len(tokens) > 1 and not text.isascii() and _is_korean_ending(tokens[-1]) and gaps[-2] not in (",", "/"):
        return _spaced(text[: text.rindex(tokens[-1])])
    words, between = tuple(fold_all(tokens)), gaps[1:-1]
    if _URL.match(text):
        return Phrase(words, text, quoted=False)
    if before or after or any(_is_code(gap) or gap[:1] in ("(", "[") for gap in between if gap not in _JOINERS):
        return Literal(words, (before, *between, after), text)
    if len(words) == 1:
        return Word(words[0], text)
    return _joined(tokens, between, words, text)


def _is_korean_ending(token: str) -> bool:
    """Only after other letters is a particle a token of its own, as in `PDF로`."""
    if not "가" <= token[0] <= "힣":
        return False
    from scova.text.endings.korean import is_ending

    return is_ending(token)


def _joined(tokens: list[str], between: list[str], words: tuple[str, ...], text: str) -> Phrase | Compound:
    """`String.format` and `tea,coffee` come apart, as a page may name each part elsewhere. `3.11` and `e.g` do not."""
    cuts = [
        place
        for place, (gap, (left, right)) in enumerate(zip(between, pairwise(tokens), strict=True), 1)
        if (len(left) > 1 and len(right) > 1 and not right[0].isdigit() if gap == "." else gap not in _JOINERS)
        and not (left.isdigit() and right.isdigit())
    ]
    if not cuts:
        return Phrase(words, text, quoted=False)
    parts: list[Word | Phrase] = []
    for start, end in pairwise([0, *cuts, len(tokens)]):
        written = "".join(
            gap + token for gap, token in zip(["", *between[start : end - 1]], tokens[start:end], strict=True)
        )
        parts.append(_whole(words[start:end], written))
    return Compound(tuple(parts), words, text)


def _unspaced(typed: str, dictionary: LoadDictionary | None) -> Text | None:
    parts: list[Word | Phrase | Literal] = []
    from scova.text.endings.japanese import without_inflection

    for piece, is_word in without_inflection(pieces(typed, dictionary() if dictionary else NO_WORDS)):
        node = _whole(tuple(fold_all(split_tokens(piece))), piece) if is_word else _spaced(piece)
        if isinstance(node, Compound):
            parts += node.parts
        elif isinstance(node, Word | Phrase | Literal) and node.words:
            parts.append(node)
    words, text = tuple(fold_all(split_tokens(typed))), typed.lstrip(_OPENING).rstrip(_CLOSING)
    if not parts or (len(parts) == 1 and len(parts[0].words) >= len(words)):
        return parts[0] if parts else None
    if len(text) == len(parts) == 2 and all(map(is_ideograph, words)):
        return Phrase(words, text, quoted=False, guessed=True)
    return Compound(tuple(parts), words, text)


def _whole(words: tuple[str, ...], text: str) -> Word | Phrase:
    return Word(words[0], text) if len(words) == 1 else Phrase(words, text, quoted=False)


def _wildcard(typed: str) -> Wildcard | None:
    text = typed.rstrip(",;")
    if _NO_WILDCARD.search(text) or _URL.match(text) or not split_tokens(text):
        return None
    spans = token_spans(text.translate(_WILDCARDS_AS_LETTERS))
    words, marks = [fold(text[start:end]) for start, end in spans], _gaps(text, spans)
    # A star on its own at either end asks for nothing more than the mark beside it.
    if words[0] == "*":
        del words[0], marks[0]
    if words[-1] == "*":
        del words[-1], marks[-1]
    return Wildcard(fold_text(text), tuple(words), tuple(marks), text)


def _split(text: str) -> tuple[list[str], list[str]]:
    """The tokens, and what lies before, between and after them."""
    return split_tokens(text), _gaps(text, token_spans(text))


def _gaps(text: str, spans: list[tuple[int, int]]) -> list[str]:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _is_code(gap: str) -> bool:
    return not _PROSE.issuperset(gap.replace(" ", "")) or "::" in gap or gap.endswith("--") or gap == "[]"


def _leading(gap: str) -> str:
    """What counts of the punctuation before a term: `--`, `.`, `$` and `<` do, quotes and brackets do not."""
    mark = gap.lstrip(_OPENING + " ")
    return mark if _is_code(mark) or mark in ("-", ".") else ""


def _trailing(gap: str) -> str:
    """What counts of the punctuation after a term: `++`, `#`, `[]` and `>` do, `()` and full stops do not."""
    if gap.startswith("[]"):
        return "[]"
    mark = gap.rstrip(_CLOSING + " ")
    return mark if _is_code(mark) else ""
