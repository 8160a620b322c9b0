"""Which terms has the owner declared to mean the same?"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scova.errors import UsageError
from scova.store.lists.files import clean_text, editing, read_entries
from scova.store.lists.list_text import entry_lines
from scova.text.fold import fold_text
from scova.text.tokens import split_tokens

FILE = "synonyms.json"
MAX_TERM_CHARACTERS = 200
MAX_TERMS = 100

_COMMAS = "\t,;，、；"
_CELL = re.compile(rf""" *"((?:[^"]|"")*)" *(?=[{_COMMAS}]|$)|((?:\\.|[^{_COMMAS}])+)""")
_REMARK, _COMMENT = re.compile(r"\s*#"), re.compile(r"\s#\s.*")
_SAYS_SYNONYM = re.compile(r"s[iy]n[oó]n[iy]m|thesaurus|[同近][义義][词詞語]", re.IGNORECASE)
_NEEDS_ESCAPE = re.compile(rf"""[{_COMMAS}\\"]|(?<==)>|(?<!\S)#""")
_ESCAPED = re.compile(r"\\(\W)")
# A spreadsheet's column names.
_COLUMN = re.compile(
    r"(term|word|synonym|alias(es)?|alternative|termin[ei]|parol[ae]|sinonim[oi]|"
    r"[词詞][语語]?|同[义義][词詞語]|単語)s? ?\d*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Synonyms:
    """Each term finds the others; if `one_way`, only the first does."""

    terms: tuple[str, ...]
    one_way: bool = False

    def __str__(self) -> str:
        """The line that `synonyms_in` reads back."""
        first, *others = (_NEEDS_ESCAPE.sub(r"\\\g<0>", term) for term in self.terms)
        return f"{first} => {', '.join(others)}" if self.one_way else ", ".join([first, *others])


def list_synonyms(folder: Path) -> list[Synonyms]:
    return [Synonyms(tuple(entry["terms"]), entry["one_way"]) for entry in read_entries(folder, FILE, _is_sound)]


def add_synonyms(folder: Path, groups: Iterable[Synonyms]) -> int:
    """Add all or none, and say how many groups were new."""
    cleaned = [_clean(group) for group in groups]
    with editing(folder, FILE, _is_sound) as entries:
        known, before = {_identity(entry["terms"], entry["one_way"]) for entry in entries}, len(entries)
        for group in cleaned:
            if (identity := _identity(group.terms, group.one_way)) not in known:
                known.add(identity)
                entries.append({"terms": group.terms, "one_way": group.one_way})
        return len(entries) - before


def remove_synonyms(folder: Path, terms: Iterable[str]) -> int:
    """Remove each group that holds all these terms, and say how many there were."""
    wanted = {fold_text(" ".join(term.split())) for term in terms}
    with editing(folder, FILE, _is_sound) as entries:
        before = len(entries)
        entries[:] = [entry for entry in entries if not (wanted and wanted <= set(map(fold_text, entry["terms"])))]
        return before - len(entries)


def remove_group(folder: Path, group: Synonyms) -> int:
    """Remove this very group, and say whether it was there."""
    unwanted = _identity(group.terms, group.one_way)
    with editing(folder, FILE, _is_sound) as entries:
        before = len(entries)
        entries[:] = [entry for entry in entries if _identity(entry["terms"], entry["one_way"]) != unwanted]
        return before - len(entries)


def synonyms_in(text: str) -> list[Synonyms]:
    """The groups of a list in Solr's format: `a, b, c` or `a, b => c, d` on each line, and `#` comments.

    A comma inside a term has a backslash before it, or the term is in a spreadsheet's quotes.
    """
    groups: list[Synonyms] = []
    lines = entry_lines(
        text,
        is_remark=_REMARK.match,
        is_header=_is_header,
        is_title=_SAYS_SYNONYM.search,
        is_entry=lambda it: "=>" in it,
    )
    for number, line in lines:
        left, arrow, right = _COMMENT.sub("", line).partition("=>")
        found = [Synonyms((term, *_terms(right)), True) for term in _terms(left)] if arrow else [Synonyms(_terms(left))]
        # Solr's `a, b => b` also maps b to itself, which says nothing here.
        found = [group for group in found if len(set(group.terms)) > 1]
        if not found:
            raise UsageError(
                f"line {number} ({line.strip()[:40]!r}) needs two terms with a comma or => between them, "
                "or # before it if it is a title"
            )
        groups += found
    return groups


def _terms(cells: str) -> tuple[str, ...]:
    terms = (quoted.replace('""', '"') or _ESCAPED.sub(r"\1", bare) for quoted, bare in _CELL.findall(cells))
    return tuple(filter(None, map(str.strip, terms)))


def _is_header(line: str) -> bool:
    """As in `Term,Synonym` or `word1,word2`. `term, word` is a group, since neither says that it heads a column."""
    return all(map(_COLUMN.fullmatch, _terms(line))) and re.search(r"(?i)s[iy]non|同|alias|altern|\d", line) is not None


def _is_sound(entry: Any) -> bool:
    return len(entry["terms"]) > 1 and all(map(str.strip, entry["terms"])) and isinstance(entry["one_way"], bool)


def _clean(group: Synonyms) -> Synonyms:
    terms: dict[str, str] = {}
    for typed in group.terms:
        term = clean_text(typed, "synonym", MAX_TERM_CHARACTERS)
        if not split_tokens(term):
            raise UsageError(f"the synonym {term!r} holds no letter or digit")
        terms.setdefault(fold_text(term), term)
    if not 2 <= len(terms) <= MAX_TERMS:
        raise UsageError(f"a group of synonyms needs from 2 to {MAX_TERMS} different terms, and this has {len(terms)}")
    return Synonyms(tuple(terms.values()), group.one_way)


def _identity(terms: Sequence[str], one_way: bool) -> tuple[str, frozenset[str]]:
    return fold_text(terms[0]) if one_way else "", frozenset(map(fold_text, terms))
