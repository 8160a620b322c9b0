"""Can an owner change a phrase or add a language with one file, and is a bad file refused by its line?"""

import re

import pytest
from playwright.sync_api import expect
from support.manual import DOCS
from support.served import Served
from support.site import run_scova

from scova.errors import UsageError
from scova.server.languages.po_files import file_to_fill_in, read_translation

GERMAN = re.search(r"```po\n(.*?)```", (DOCS / "translations.md").read_text("utf-8"), re.S)[1]
SEARCH = 'msgid "Search"\nmsgstr "Hledať"\n'
COUNT = 'msgid "{count} result"\nmsgid_plural "{count} results"\n'
HEADER = 'msgid ""\nmsgstr ""\n'


def read(tmp_path, content, name="cs.po"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_translation(tmp_path / name)


def test_the_page_and_widget_use_the_files(world, tmp_path, page, host):
    hebrew = run_scova("phrases", "he").stdout.replace('"Search"\nmsgstr ""', '"Search"\nmsgstr "<b>חיפוש"')
    for number, form in enumerate(["תוצאה אחת", "שתי תוצאות", "{count} תוצאות"]):
        hebrew = hebrew.replace(f'msgstr[{number}] ""', f'msgstr[{number}] "{form}"')
    for name, text in {"de.po": GERMAN, "mine.po": hebrew, "en-GB.po": ""}.items():
        (tmp_path / name).write_text(text, "utf-8")
    (tmp_path / "scova.toml").write_text('[serve]\ntranslations = ["de.po", "mine.po", "en-GB.po"]')
    with Served(world.index.folder, "--config", tmp_path / "scova.toml") as server:
        german = server.get("/", {"Accept-Language": "de-AT"}, q="copper").text
        assert "Im Intranet suchen" in german and "25 Treffer" in german and "Relevanz" in german
        assert "17 Oct 2023" in server.get("/", {"Accept-Language": "en-GB"}, q="manual.iso").text
        page.goto(server.url + "?q=copper")
        page.get_by_role("link", name="עברית").click()
        expect(page.locator("html[dir=rtl] .summary")).to_contain_text(re.compile("25 תוצאות.*Best match", re.S))
        expect(page.get_by_role("button", name="<b>חיפוש")).to_be_visible()
        host(f'<script src="{server.url}widget.js" data-mode=inline></script>', lang="he-IL")
        page.get_by_role("textbox", name="<b>חיפוש").fill("m3")
        expect(page.locator("[dir=rtl] .status")).to_have_text("תוצאה אחת")


def test_a_bad_file_stops_the_server_from_starting(tmp_path):
    (tmp_path / "cs.po").write_text(SEARCH + "\nnonsense", "utf-8")
    done = run_scova("serve", "--port", 0, "--translation", "cs.po", cwd=tmp_path)
    assert done.returncode == 2 and done.stderr.startswith("error: cs.po, line 4: ")


@pytest.mark.parametrize(
    "content",
    [
        SEARCH.encode("utf-8-sig"),
        SEARCH.replace("\n", "\r\n").encode("utf-16"),
        (HEADER + '"Content-Type: text/plain; charset=windows-1250\\n"\n' + SEARCH).encode("cp1250"),
        HEADER + '"PO-Revision-Date: today\\n"\n"Plural-Forms: nplurals=2; "\n"plural=(n > 1);\\n"\n' + SEARCH,
        '  msgid\t"Search"\n# why\nmsgstr ""\n"Hle"\n"dať"  \n\n#~ msgid "Old"\n#~ msgstr "Starý"',
        SEARCH + '#, fuzzy\nmsgid "Close"\nmsgstr "Blízko"\nmsgid "Next"\nmsgstr ""',
    ],
)
def test_a_file_as_editors_save_it(tmp_path, content):
    assert read(tmp_path, content) == ("cs", {"Search": "Hledať"}, {})


def test_a_plural_rule_may_be_wrapped(tmp_path):
    header = HEADER + '"Plural-Forms: nplurals=2; plural=(n "\n"> 9);\\n"\n'
    forms = read(tmp_path, header + COUNT + 'msgstr[0] "few"\nmsgstr[1] "many"').plurals["{count} result"]
    assert (forms.form(9), forms.form(10)) == ("few", "many")


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("de_DE", "de"),
        ("de_CH", "de-CH"),
        ("zh_TW", "zh-Hant"),
        ("zh_CN", "zh"),
        ("sr_Latn", "sr-Latn"),
        ("PT-br", "pt"),
    ],
)
def test_a_region_that_goes_without_saying_is_dropped(tmp_path, name, language):
    assert read(tmp_path, SEARCH, f"{name}.po").language == language


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ('msgid "Close"\nmsgstr "Zavřít', 4, "straight quotes"),
        ('msgid "Close"\nmsgstr “Zavřít”', 4, "straight quotes"),
        ('msgid "Close"\nmsgstr "a "b" c"', 4, "a quote inside"),
        ('msgid "Close"\n\nmsgid "Next"\nmsgstr "Další"', 5, "msgstr must come here"),
        ('msgstr "Zavřít"', 3, "msgid must come here"),
        ('msgid "Close"', 3, "no msgstr"),
        ('msgid "Search Tips"\nmsgstr "Tipy"', 3, 'did you mean "Search tips"'),
        ("\n" + SEARCH, 4, "on line 1 too"),
        (
            'msgid "{count} more"\nmsgstr "Dalších {pocet}"',
            4,
            "{pocet} is no placeholder of this phrase, which has {count}",
        ),
        ('msgid "{count} more"\nmsgstr "{count.real}"', 4, "no placeholder"),
        ('msgid "{count} more"\nmsgstr "{count"', 4, "no placeholder"),
        ('msgid "Close"\nmsgstr "a\0b"', 4, "control character"),
        ('msgid "{count} result"\nmsgstr "{count}"', 3, "msgid_plural"),
        (COUNT + 'msgstr[0] "a"\nmsgstr[1] "b"', 3, "needs all of msgstr[0] to"),
        (COUNT + 'msgstr[0] "a"\nmsgstr[7] "b"', 6, "has only msgstr[0] to"),
        (HEADER + '"Plural-Forms: nplurals=2; plural=n;\\n"', 5, "Plural-Forms"),
        (HEADER + '"Plural-Forms: nplurals=2; plural=open(n);\\n"', 5, "Plural-Forms"),
        (HEADER + '"Language: Czech\\n"', 5, "no language code"),
    ],
)
def test_a_mistake_is_refused_with_its_line(tmp_path, content, line, cause):
    with pytest.raises(UsageError, match=rf"cs\.po, line {line}: .*{re.escape(cause)}"):
        read(tmp_path, SEARCH + content)


def test_an_unreadable_file_is_refused(tmp_path):
    with pytest.raises(UsageError, match=r"line 2: .* UTF-8"):
        read(tmp_path, SEARCH.encode("cp1250"))
    with pytest.raises(UsageError, match="cannot read"):
        read_translation(tmp_path / "absent.po")


def test_the_file_to_fill_in_starts_from_what_scova_says(tmp_path):
    swiss = read(tmp_path, file_to_fill_in("de_CH"), "any.po")
    assert swiss.language == "de-CH" and swiss.phrases["Close"] == "Schließen" and swiss.plurals
    assert read(tmp_path, file_to_fill_in("en")) == ("en", {}, {})
    with pytest.raises(UsageError, match="no language"):
        file_to_fill_in("../de")
