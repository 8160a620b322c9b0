"""Are words folded, stemmed and taken apart, and languages told apart, as a reader would?"""

import subprocess
import sys

import pytest

from scova.text.fold import fold, fold_text
from scova.text.identifiers import parts
from scova.text.languages import page_language
from scova.text.stems import ALGORITHMS, stem


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("Città", "citta"),
        ("Lo\u0308wis", "LÖWIS"),
        ("ＰＤＦ", "pdf"),
        ("ﬁle", "file"),
        ("Straße", "STRASSE"),
        ("İstanbul", "istanbul"),
        ("Łódź", "lodz"),
        ("ΟΔΌΣ", "οδος"),
        ("ёлка", "елка"),
        ("ﾌﾞ", "ブ"),
        ("フ\u3099", "ブ"),
        ("フ゛", "ブ"),
        ("ﾊﾟ", "パ"),
        ("單", "单"),
        ("\u1112\u1161\u11ab", "한"),
        ("كِتَاب", "كتاب"),
    ],
)
def test_spellings_that_are_one_word(written, typed):
    assert fold(written) == fold(typed)


@pytest.mark.parametrize(("one", "other"), [("ブ", "フ"), ("パ", "バ"), ("мой", "мои"), ("काम", "कम"), ("ก่า", "กา")])
def test_marks_that_make_another_word(one, other):
    assert fold(one) != fold(other)


def test_a_folded_character_stays_as_it_is():
    letters = [chr(code) for code in range(0xA000) if chr(code).isalpha()]
    assert [letter for letter in letters if fold_text(fold_text(letter)) != fold_text(letter)] == []


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("ar", "الكتاب", "كتاب"),
        ("da", "husene", "huset"),
        ("de", "Häuser", "Haus"),
        ("el", "δρόμος", "δρόμοι"),
        ("en", "running", "runs"),
        ("es", "canción", "canciones"),
        ("fi", "talossa", "talosta"),
        ("fi", "kylässä", "kylästä"),
        ("fr", "chevaux", "cheval"),
        ("fr", "créée", "créer"),
        ("fr", "sécurité", "sécurités"),
        ("hu", "házakban", "házak"),
        ("it", "gatti", "gatto"),
        ("it", "attività", "attivita"),
        ("nl", "boeken", "boek"),
        ("no", "husene", "huset"),
        ("pt", "informação", "informações"),
        ("ro", "lucrările", "lucrărilor"),
        ("ru", "красивый", "красивая"),
        ("sv", "bilarna", "bilar"),
        ("ta", "வீடுகள்", "வீடுகளை"),
        ("tr", "kitaplar", "kitapları"),
        ("tr", "kızların", "kızlar"),
        ("zh", "tables", "table"),
    ],
)
def test_forms_share_a_stem(language, one, other):
    assert stem(fold(one), language) == stem(fold(other), language)


def test_every_listed_stemmer_exists_and_others_change_nothing():
    assert all(stem("x", language) for language in ALGORITHMS)
    assert stem("tables", "vi") == "tables"


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("XMLHttpRequest2", "xml http request 2"),
        ("getURLs", "get urls"),
        ("ÉcoleNormale", "ecole normale"),
        ("sha256", "sha 256"),
        ("Tea", ""),
        ("HTML", ""),
        ("9f86d081884c7d65", ""),
    ],
)
def test_identifier_parts(form, expected):
    assert parts(form) == expected.split()


ITALIAN = "Il gatto della nonna dorme sul divano e non si sveglia per la cena, anche se gli amici sono nella stanza."


@pytest.mark.parametrize(
    ("declared", "text", "expected"),
    [
        ("pt-BR", "", "pt"),
        ("zh_CN", "mostly English words on the page", "zh"),
        ("nb", "", "no"),
        ("{{ lang }}", ITALIAN, "it"),
        ("en", ITALIAN, "it"),
        ("en", "这是一个用中文写的页面。", "zh"),
        ("en", "The word 茶 is what they call tea in the north of China.", "en"),
        ("en", f"The first line of the story, which is in Italian, is this: {ITALIAN}", "en"),
        (None, "I gatti corrono nel giardino", "it"),
        (None, "Les chevaux mangent dans le pré", "fr"),
        (None, "Die Häuser sind alt", "de"),
        (None, "Los niños juegan en el parque", "es"),
        (None, "Кошки бегают по саду", "ru"),
        (None, "Příliš žluťoučký kůň úpěl ďábelské ódy a potom se vrátil domů", "cs"),
        (None, "Apache HTTP Server の mod_rewrite モジュールを設定する", "ja"),
        (None, "서버를 설정하는 방법", "ko"),
        (None, "running shoes", ""),
        (None, "public static DoubleStream concat(DoubleStream a, DoubleStream b) returns the stream", "en"),
    ],
)
def test_page_language(declared, text, expected):
    assert page_language(declared, text) == expected


def test_only_chinese_text_loads_the_chinese_libraries():
    program = "import sys; from scova.query.parser import parse; parse(sys.argv[1]); print(*sys.modules)"

    def loaded(query):
        modules = subprocess.run([sys.executable, "-c", program, query], capture_output=True, text=True, check=True)
        return {"rjieba", "opencc"} & set(modules.stdout.split())

    assert loaded("l'icona città -“tè verde”") == set()
    assert loaded("插入页眉") == {"rjieba", "opencc"}
