"""How is a gettext file read, checked, and written for an owner to fill in?

Babel parses it, but passes over much that a person can get wrong, such as a lost quote. That is looked for here.
"""

import codecs
import difflib
import gettext
import io
import re
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.messages import Catalog
from babel.messages import Message as Entry
from babel.messages.pofile import PoFileParser, read_po, write_po

from scova.errors import UsageError
from scova.server.languages.phrases import ALIASES, LOCALES, Plural, Translation, spoken

MAX_FILE_BYTES = 1 << 20

_LINE = re.compile(r'(?:(msgid_plural|msgid|msgstr)(\[\d\])?\s*)?("(?:[^"\\]|\\[\\"nrt])*")')
# Which keyword may follow which. Comments and further lines of text are apart from this.
_MAY_FOLLOW = {
    "": ("msgid",),
    "msgid": ("msgid_plural", "msgstr"),
    "msgid_plural": ("msgstr[]",),
    "msgstr": ("msgid",),
    "msgstr[]": ("msgstr[]", "msgid"),
}
_PLACEHOLDER = re.compile(r"{\w+}")


class _LineError(Exception):
    """Its arguments are the line's number and the problem."""


def built_in_translation(file: Traversable, language: str) -> Translation:
    return _translation(read_po(io.StringIO(file.read_text("utf-8"))), language)


def read_translation(path: Path) -> Translation:
    """An owner's file. Its language is the one in its header, or else its name."""
    try:
        with path.open("rb") as file:
            stored = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read the translation {path}: {error.strerror}") from None
    if len(stored) > MAX_FILE_BYTES:
        raise UsageError(f"{path} is over {MAX_FILE_BYTES >> 20} MB, so it is no translation of Scova's phrases")
    try:
        lines = list(_checked_lines(_decoded(stored)))
        language = _language_of(lines, path)
        catalog = _parsed(lines, language)
        known = _phrases()
        for entry in catalog:
            if entry.id:
                _check_entry(entry, known, lines, catalog.num_plurals)
    except _LineError as error:
        raise UsageError(f"{path}, line {error.args[0]}: {error.args[1]}") from None
    return _translation(catalog, language)


def file_to_fill_in(tag: str) -> str:
    """Every phrase, with what Scova says for it now in that language, if anything."""
    language = _canonical(tag)
    if not language:
        raise UsageError(f"{tag!r} is no language that Scova knows; give a code such as cs or pt-PT")
    if (present := LOCALES / f"{spoken(language)}.po").is_file():
        catalog = read_po(io.StringIO(present.read_text("utf-8")))
    else:
        catalog = Catalog(locale=language.replace("-", "_"))
    header = ["Content-Type: text/plain; charset=UTF-8", f"Language: {language.replace('-', '_')}"]
    header.append(f"Plural-Forms: {catalog.plural_forms}")
    catalog.update(_phrases(), no_fuzzy_matching=True)
    entries = io.BytesIO()
    write_po(entries, catalog, width=0, omit_header=True)
    return "\n".join(['msgid ""', 'msgstr ""', *(f'"{line}\\n"' for line in header), "", entries.getvalue().decode()])


def _phrases() -> Catalog:
    return read_po(io.StringIO((LOCALES / "phrases.pot").read_text("utf-8")))


def _translation(catalog: Catalog, language: str) -> Translation:
    """As gettext does, it leaves out what is empty or marked as fuzzy."""
    translation = Translation(language, {}, {})
    for entry in catalog:
        if entry.id and entry.string and not entry.fuzzy:
            if not entry.pluralizable:
                translation.phrases[str(entry.id)] = str(entry.string)
            elif all(entry.string):
                translation.plurals[entry.id[0]] = Plural(catalog.plural_expr, tuple(entry.string))
    return translation


def _decoded(stored: bytes) -> str:
    """Editors on Windows add a byte-order mark, and may save as UTF-16 whatever the header says."""
    declared = re.search(rb"charset=(?!CHARSET)([\w-]+)", stored)
    encoding = declared[1].decode() if declared and not stored.startswith(codecs.BOM_UTF8) else "utf-8-sig"
    try:
        return stored.decode("utf-16" if stored.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else encoding)
    except (UnicodeError, LookupError) as error:
        at = error.start if isinstance(error, UnicodeDecodeError) else declared.start() if declared else 0
        raise _LineError(stored.count(b"\n", 0, at) + 1, "this text cannot be read; save the file as UTF-8") from None


def _checked_lines(text: str) -> Iterator[str]:
    """Each line as Babel expects it. Comments are blank, but for flags."""
    last_keyword, last_number = "", 0
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1):
        if not line or line.startswith("#"):
            yield line if line.startswith("#,") and last_keyword not in ("msgid", "msgid_plural") else ""
            continue
        if not (match := _LINE.fullmatch(line)):
            advice = 'write msgid "..." or msgstr "..." in straight quotes, and a quote inside as \\"'
            raise _LineError(number, f"this is no line of a .po file; {advice}")
        keyword = f"{match[1] or ''}{'[]' if match[2] else ''}"
        if keyword not in _MAY_FOLLOW[last_keyword] and (keyword or not last_keyword):
            raise _LineError(number, f"{' or '.join(_MAY_FOLLOW[last_keyword]).replace('[]', '[N]')} must come here")
        last_keyword, last_number = keyword or last_keyword, number
        yield f"{match[1] or ''}{match[2] or ''} {match[3]}".strip()
    if last_keyword in ("msgid", "msgid_plural"):
        raise _LineError(last_number, "this phrase has no msgstr after it")


def _header_line(lines: list[str], name: str) -> tuple[int, str]:
    """Its number and value, which may go on in further lines; the first line and nothing, if there is none."""
    found = re.search(
        rf'^msgid ""\s*msgstr ".*?(?:(?<=")|\\n){name}:([^\\"]*)', "\n".join(lines).replace('"\n"', ""), re.M
    )
    numbers = (number for number, line in enumerate(lines, 1) if f"{name}:" in line)
    return (next(numbers, 1), found[1].strip()) if found else (1, "")


def _language_of(lines: list[str], path: Path) -> str:
    number, declared = _header_line(lines, "Language")
    if language := _canonical(declared or path.stem):
        return language
    problem = f"{declared or path.stem!r} is no language code"
    raise _LineError(number, f'{problem}; name the file like cs.po, or put "Language: cs\\n" in its header')


def _canonical(tag: str) -> str | None:
    """Without what goes without saying, so that a file for `de_DE` is for all German, and one for `de_CH` is not."""
    key = tag.lower().replace("_", "-")
    try:
        locale = Locale.parse(ALIASES.get(key, key), sep="-")
    except (ValueError, UnknownLocaleError):
        return None
    likely = get_global("likely_subtags")
    usual = likely.get(locale.language, "").split("_")
    script = locale.script if locale.script not in usual else None
    usual = likely.get(f"{locale.language}_{script}", "").split("_") if script else usual
    return "-".join(filter(None, [locale.language, script, None if locale.territory in usual else locale.territory]))


def _parsed(lines: list[str], language: str) -> Catalog:
    catalog = _StrictCatalog(locale=language.replace("-", "_"))
    number, rule = _header_line(lines, "Plural-Forms")
    try:
        # Of the header only this matters, and Babel would refuse a date in it that it cannot read.
        catalog.mime_headers = [("Plural-Forms", rule)] if rule else []
        form_of = gettext.c2py(catalog.plural_expr)
        if not {form_of(count) for count in (*range(1001), 10**6)} <= set(range(catalog.num_plurals)):
            raise ValueError
    except (ValueError, ArithmeticError):
        raise _LineError(number, "Plural-Forms must be like nplurals=2; plural=(n != 1);") from None
    for number, line in enumerate(lines, 1):
        if line.startswith("msgstr[") and int(line[7]) >= catalog.num_plurals:
            raise _LineError(number, f"this language has only msgstr[0] to msgstr[{catalog.num_plurals - 1}]")
    PoFileParser(catalog, abort_invalid=True).parse(lines)
    return catalog


class _StrictCatalog(Catalog):
    """Babel's own would keep the first of two translations, and say nothing."""

    def __setitem__(self, key: str | tuple[str, ...] | list[str], entry: Entry) -> None:
        if key and (earlier := self.get(key)):
            raise _LineError(entry.lineno, f"this phrase is on line {earlier.lineno} too; keep one")
        if key:
            super().__setitem__(key, entry)


def _check_entry(entry: Entry, known: Catalog, lines: list[str], form_count: int) -> None:
    english, number = entry.id[0] if entry.pluralizable else str(entry.id), entry.lineno or 1
    if not (original := known.get(english)):
        texts = [str(it.id[0] if it.pluralizable else it.id) for it in known]
        close = difflib.get_close_matches(english, texts, 1)
        advice = f'did you mean "{close[0]}"?' if close else "`scova phrases LANGUAGE` lists them"
        raise _LineError(number, f'Scova has no phrase "{english}"; {advice}')
    if original.pluralizable != entry.pluralizable:
        wanted = f'msgid_plural "{original.id[1]}" and msgstr[0]' if original.pluralizable else "one msgstr"
        raise _LineError(number, f"this phrase takes {wanted}")
    forms = list(entry.string or ()) if entry.pluralizable else [str(entry.string)]
    if any(forms) and not all(forms):
        raise _LineError(number, f"this language needs all of msgstr[0] to msgstr[{form_count - 1}]")
    allowed = _PLACEHOLDER.findall(english)
    form_lines = (at for at in range(number, len(lines) + 1) if lines[at - 1].startswith("msgstr"))
    for form, at in zip(forms, form_lines, strict=False):
        if stray := next((it for it in re.findall(r"{[^{}]*}|[{}]", form) if it not in allowed), None):
            raise _LineError(at, f"{stray} is no placeholder of this phrase, which has {', '.join(allowed) or 'none'}")
        if re.search(r"[\x00-\x08\x0b-\x1f]", form):
            raise _LineError(at, "this text holds a control character; delete it")
