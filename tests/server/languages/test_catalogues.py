"""Is every phrase in every language, and which language does a visitor get?"""

import io
import re
import subprocess
import sys

import pytest
from babel import Locale
from babel.localedata import locale_identifiers
from babel.messages.pofile import read_po
from support.manual import DOCS
from support.phrases import used_phrases

from scova.server.languages.formats import RIGHT_TO_LEFT, direction_of, format_day, format_size
from scova.server.languages.phrases import CONSOLE_LANGUAGES, LANGUAGES, LOCALES, negotiate, plural
from scova.server.languages.po_files import read_translation

VISITORS, CONSOLE = used_phrases()


def entries(name):
    return {it.id: it for it in read_po(io.StringIO((LOCALES / name).read_text("utf-8"))) if it.id}


def placeholders(text):
    return set(re.findall(r"{\w*}", text))


@pytest.mark.parametrize(
    "name",
    [f"{it}.po" for it in LANGUAGES if it != "en"] + [f"console/{it}.po" for it in CONSOLE_LANGUAGES if it != "en"],
)
def test_every_phrase_is_translated_with_its_placeholders(name):
    translated = entries(name)
    assert set(translated) == set(CONSOLE if name.startswith("console") else VISITORS)
    for english, entry in translated.items():
        assert not entry.fuzzy and entry.string
        if entry.pluralizable:
            assert all(entry.string) and placeholders(entry.string[-1]) == placeholders(english[1])
        else:
            assert placeholders(entry.string) == placeholders(english), english


def test_owners_are_offered_every_phrase_and_the_guide_lists_every_language():
    assert set(entries("phrases.pot")) == set(VISITORS)
    table = re.findall(r"\| `([\w-]+)` \| [A-Z]", (DOCS / "translations.md").read_text("utf-8"))
    assert set(table) == set(LANGUAGES) == {"en", *(it.name[:-3] for it in LOCALES.iterdir() if it.name[-3:] == ".po")}


@pytest.mark.parametrize("language", ["ar", "zh-Hant"])
def test_a_built_in_file_would_pass_as_an_owners(language):
    assert read_translation(LOCALES / f"{language}.po").language == language


@pytest.mark.parametrize(
    ("picked", "header", "spoken", "wished"),
    [
        ("", "", "en", ""),
        ("", "*", "en", ""),
        ("", "de-AT,de;q=0.9,en;q=0.8", "de", "de-AT"),
        ("", "zh-TW,zh;q=0.9", "zh-Hant", "zh-TW"),
        ("", "zh-HK", "zh-Hant", "zh-HK"),
        ("", "zh-Hans-HK", "zh", "zh-Hans-HK"),
        ("", "cs, en;q=0.5, IT;q=0.8", "it", "cs"),
        ("", "ja;q=0, sv", "en", "sv"),
        ("", "it;q=x,ja", "ja", "ja"),
        ("pt_BR", "de", "pt", "pt_BR"),
        ("cs", "de", "de", "cs"),
    ],
)
def test_the_best_language_is_chosen(picked, header, spoken, wished):
    assert negotiate(picked, header) == (spoken, wished)


def test_the_console_keeps_to_its_own_languages():
    assert [negotiate("", header, True)[0] for header in ("de", "de,it;q=0.5", "zh-TW")] == ["en", "it", "zh"]


@pytest.mark.parametrize(
    ("language", "count", "text"),
    [
        ("en", 1, "1 result"),
        ("en", 1234, "1,234 results"),
        ("de", 1234, "1.234 Ergebnisse"),
        ("fr", 2_000_000, "2\u202f000\u202f000 de résultats"),
        ("ru", 21, "21 результат"),
        ("ru", 11, "11 результатов"),
        ("pl", 22, "22 wyniki"),
        ("ar", 2, "نتيجتان"),
        ("ar", 103, "103 نتائج"),
    ],
)
def test_plurals(language, count, text):
    assert plural(language, "{count} result", "{count} results", count) == text


def test_sizes_and_days():
    assert [format_size(it, 29420592) for it in ("en", "de", "ru")] == ["28.1 MB", "28,1 MB", "28,1 МБ"]
    assert [format_day(it, 19647) for it in ("en", "de", "zh-Hant")] == ["2023-10-17", "17.10.2023", "2023年10月17日"]


@pytest.mark.parametrize(
    ("text", "language", "direction"),
    [
        ("apt-get install يثبت الحزم", "ar", "rtl"),
        ("C++ (intro)", "ar", "ltr"),
        ("سلام is a greeting in many countries", "en", "ltr"),
        ("PDF מדריך למשתמש", "", "rtl"),
        ("Grüße … 中文", "ar", "ltr"),
    ],
)
def test_a_texts_direction_does_not_go_by_its_first_letter(text, language, direction):
    assert direction_of(text, language) == direction


def test_the_languages_written_from_the_right_are_babels():
    assert {it for it in locale_identifiers() if len(it) == 2 and Locale(it).text_direction == "rtl"} <= RIGHT_TO_LEFT


def test_an_english_server_does_not_load_babel(world):
    program = (
        "import sys, scova.server.startup; from scova.server.pages import screens as s\n"
        "page = s.search_page(s.VisitorRequest(sys.argv[1], {'q': 'kettle'})).body\n"
        "assert b'28.1 MB' in page and 'babel' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program, world.index.folder], check=True)
