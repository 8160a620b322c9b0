"""How do the lines that PDFium gives become words and paragraphs?"""

import re
import string
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

# PDFium takes out a hyphen at the end of a line together with the line end, and leaves one of these.
_JOINT, _OTHER_JOINT = "\x02", "\ufffe"
_HEAD, _TAIL = re.compile(r"\w*$"), re.compile(r"\w*")
_MAX_WORD_CHARS = 40
_AROUND_WORDS = string.punctuation + "‘’“”«»"
# Fonts map their glyphs back to ligatures, and to the radicals that look like Han characters.
_LOOKALIKES = re.compile("[\ufb00-\ufb06\u2e80-\u2fdf]")
_SENTENCE_ENDS = tuple(".!?:。！？：")
_SHORT_LINE_SHARE = 0.6
# The dots that lead to a page number in a table of contents or an index, read backwards from the line's end.
_LEADER = re.compile(r"(\d[\d, –-]*|[ivxl]+) ?(?:[.·…] ?){4,}")


def mended(pages: Sequence[str]) -> list[str]:
    """The same texts in ordinary letters, with each word that was broken at a hyphen whole again."""
    pieces = [_LOOKALIKES.sub(_ordinary, text).replace(_OTHER_JOINT, _JOINT).split(_JOINT) for text in pages]
    joints = [_halves(before, after) for own in pieces for before, after in pairwise(own)]
    if not joints:
        return [own[0] for own in pieces]
    spellings = set(chain.from_iterable(_JOINT.join(own).split() for own in pieces))
    hyphens = iter(_hyphens(joints, {spelling.strip(_AROUND_WORDS).lower() for spelling in spellings}))
    return [own[0] + "".join(next(hyphens) + piece for piece in own[1:]) for own in pieces]


def paragraphs(text: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it is an entry of a table of contents, whose row of dots is then cut to an ellipsis.

    A PDF has only lines. Phrases do not cross paragraphs, so end one only at a short line that ends a sentence.
    """
    lines = [line.strip() for line in text.splitlines()]
    short = _SHORT_LINE_SHARE * max(map(len, lines), default=0)
    start = 0
    for end, line in enumerate(lines, 1):
        if leader := _LEADER.match(line[::-1]):
            yield "\n".join(lines[start : end - 1]), False
            yield f"{line[: -leader.end()].rstrip()} … {leader[1][::-1].strip()}", True
            start = end
        elif end == len(lines) or (len(line) < short and line.endswith(_SENTENCE_ENDS)):
            yield "\n".join(lines[start:end]), False
            start = end


def _ordinary(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", found[0])


def _halves(before: str, after: str) -> tuple[str, str]:
    head, tail = _HEAD.search(before[-_MAX_WORD_CHARS:]), _TAIL.match(after)
    assert head and tail
    return head[0], tail[0]


def _hyphens(joints: Sequence[tuple[str, str]], words: set[str]) -> Iterator[str]:
    """What belongs at each joint: nothing in `matric-ulation`, a hyphen in `well-known`.

    The document's own spelling elsewhere decides. Failing that, its other joints tell whether it breaks words at all,
    which word processors by default do not.
    """
    votes = [(f"{head}-{tail}".lower() in words) - (f"{head}{tail}".lower() in words) for head, tail in joints]
    habit = sum(votes)
    for (head, tail), vote in zip(joints, votes, strict=True):
        is_new_word = tail[:1].isdigit() or (tail[:1].isupper() and not head.isupper())
        are_words = head.lower() in words and tail.lower() in words
        yield "-" if (vote or is_new_word or habit or are_words) > 0 else ""
