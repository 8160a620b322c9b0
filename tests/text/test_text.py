"""Are words folded, stemmed and taken apart, and languages told apart, as a reader would?"""

import random
import subprocess
import sys

import numpy as np
import pytest
import Stemmer

from scova.text.endings.listed import ENDINGS
from scova.text.fold import fold, fold_all, fold_text
from scova.text.identifiers import parts
from scova.text.languages import page_language
from scova.text.stems import ALGORITHMS, stem, stem_all
from scova.text.tokens import split_tokens, tokenize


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
        ("یک", "يك"),
        ("ٱلْمَدْرَسَة", "المدرسه"),
        ("ﻻ", "لا"),
        ("۱۲٣४๕", "12345"),
        ("שָׁלוֹם", "שלומ"),
        ("װאָס", "וואס"),
        ("カ", "か"),
        ("ヶ", "ケ"),
        ("ज़रूर", "जरूर"),
        ("हँसी", "हंसी"),
        ("अा" + "ेर", "ओर"),
        ("അവൻ", "അവന്\u200d"),
        ("น้ำ", "น\u0e4d\u0e49า"),
        ("ሠላም", "ሰላም"),
        ("ґанок", "ганок"),
        ("Hawaiʻi", "hawaii"),
        ("ƙasaɗa", "kasada"),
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
        ("bg", "градовете", "град"),
        ("bn", "বইগুলো", "বইয়ের"),
        ("cs", "univerzitách", "univerzita"),
        ("cs", "studentům", "student"),
        ("da", "husene", "huset"),
        ("da", "gaarden", "gård"),
        ("eo", "hundojn", "hundo"),
        ("fa", "کتاب\u200cها", "كتاب"),
        ("hr", "knjigama", "knjiga"),
        ("hu", "házról", "házból"),
        ("ko", "검색결과를", "검색결과"),
        ("ko", "학교에서는", "학교"),
        ("ko", "바꿉니다", "바꾸기"),
        ("lv", "grāmatām", "grāmata"),
        ("pl", "czytać", "czytając"),
        ("pl", "plików", "pliki"),
        ("ru", "tables", "table"),
        ("sk", "študentom", "študenti"),
        ("sl", "programov", "program"),
        ("tr", "kitabı", "kitap"),
        ("tr", "gözlerinden", "göz"),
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


@pytest.mark.parametrize(("one", "other"), [("국가", "국"), ("마을", "마"), ("정의", "정"), ("서울해양대학교", "서울")])
def test_korean_nouns_that_only_look_inflected(one, other):
    assert stem(one, "ko") != stem(other, "ko")


def test_every_stemmer_is_used_and_other_languages_change_nothing():
    assert set(Stemmer.algorithms()) - set(ALGORITHMS.values()) <= {"porter", "dutch_porter"}
    assert stem("tables", "vi") == "tables"


LETTERS = "aeiklmnorstuyéłığß 09 иатьїў αςό كتابهوي ספרים हिन्दीं가를하니다PDF กเ้ำา ក្ដ ကျေ あカー単ʼ\u200c-"


def random_text(chance, size):
    return "".join(chance.choices(LETTERS, k=size))


def test_any_word_has_a_stem_which_does_not_depend_on_the_others():
    words = fold_all(split_tokens(random_text(random.Random(1), 1500)))
    for language in [*ALGORITHMS, *ENDINGS, "ko"]:
        stems = stem_all(words, language)
        assert all(stems)
        assert stems == [stem(word, language) for word in words]


def test_a_query_has_the_tokens_of_a_page_in_every_script():
    text = random_text(random.Random(2), 5000)
    starts, ends = tokenize(np.frombuffer(data := text.encode(), np.uint8))
    assert [data[start:end].decode() for start, end in zip(starts, ends, strict=True)] == split_tokens(text)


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
        (None, "ນັກສຶກສາໄປຫ້ອງສະໝຸດ", "lo"),
        (None, "ខ្ញុំទៅសាលារៀន", "km"),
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
