"""Does a word find its other forms, compounds and spellings, in each kind of language?"""

import pytest
from support.shelf import Shelf, highlighted, page

PAGES = {
    "pruefung": ("de", "Die Prüfung beginnt morgen früh"),
    "rechtschreib": ("de", "Die Rechtschreibprüfung beginnt morgen früh"),
    "ordnung": ("de", "Alle Prüfungsordnungen gelten im Krankenhaus"),
    "apart": ("de", "Der Termin für das Examen, und ein Vorteil: folgende Teile"),
    "english": ("en", "An Abschlussprüfung is the final exam"),
    "dutch": ("nl", "De fietsenstalling is open"),
    "swedish": ("sv", "Sjukhusbiblioteket har blåbär"),
    "finnish": ("fi", "Kaupunginkirjastossa on tilaa"),
    "czech": ("cs", "Rektor univerzity o fakultách"),
    "polish": ("pl", "Lista studentów i książką"),
    "ukrainian": ("uk", "Розклад для студентів, пʼятниця, running"),
    "serbian": ("sr", "Нове књиге у Ђердапу"),
    "ko-object": ("ko", "문서를 저장합니다"),
    "ko-place": ("ko", "웹문서에서 PDF로 셀의 값이"),
    "ko-bare": ("ko", "새 문서 셀을 셀에 인쇄 설정"),
    "ate": ("ja", "寿司を食べました。手紙を書いた。サーバの設定。ヴァイオリン"),
    "apple": ("ja", "リンゴが高かった"),
    "thai": ("th", "นักศึกษาสามารถค้นหาข้อมูลในห้องสมุดได้"),
    "thai-other": ("th", "ห้องสมุดเปิดทุกวันและมีน้ำดื่ม"),
    "lao": ("lo", "ນັກສຶກສາໄປຫ້ອງສະໝຸດ"),
    "khmer": ("km", "ខ្ញុំ\u200bទៅ\u200bសាលា\u200bរៀន"),
    "burmese": ("my", "ကျောင်းသားများစာကြည့်တိုက်သို့သွားသည်"),
    "persian": ("fa", "کتاب\u200cهای دانشگاه ۱۴۰۳"),
    "arabic": ("ar", "والمدرسة الكُبرى وPython"),
    "hebrew": ("he", "הספרים שבספרייה של צה״ל"),
    "hindi": ("hi", "हिन्दी में फ़ाइल"),
    "papa": ("es", "Mi papa come hoy"),
    "papá": ("es", "Mi papá come hoy"),
    "má": ("vi", "con má này"),
    "mã": ("vi", "con mã này"),
    "ma": ("vi", "con ma này"),
}


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    pages = {name: page(f"<p>{text}", lang=language) for name, (language, text) in PAGES.items()}
    return Shelf(tmp_path_factory.mktemp("forms")).add(pages)


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("Prüfung", "pruefung rechtschreib ordnung"),
        ("Pruefungen", "pruefung rechtschreib ordnung"),
        ('"Prüfung"', "pruefung"),
        ("beginnt -Rechtschreibprüfung", "pruefung"),
        ("Ordnung Haus", "ordnung"),
        ("Ende", ""),
        ("stalling fiets", "dutch"),
        ("bibliotek blaabaer", "swedish"),
        ("kirjasto", "finnish"),
        ("univerzita fakulta", "czech"),
        ("univerzitach", "czech"),
        ("student ksiazka", "polish"),
        ("студенти п'ятниця run", "ukrainian"),
        ("knjiga Djerdap", "serbian"),
        ("문서", "ko-object ko-place ko-bare"),
        ("문서가 저장하기", "ko-object"),
        ("셀", "ko-place ko-bare"),
        ('"PDF" 값', "ko-place"),
        ("PDF를", "ko-place"),
        ("食べる", "ate"),
        ("手紙を書きます", "ate"),
        ("サーバーの設定", "ate"),
        ("りんご 高い", "apple"),
        ("ห้องสมุด", "thai thai-other"),
        ("ค้นหา", "thai"),
        ("ห้องสมุดนักศึกษา", "thai"),
        ("นํ้า", "thai-other"),
        ("โรงพยาบาล", ""),
        ("ສຶກສາ", "lao"),
        ("សាលារៀន", "khmer"),
        ("စာကြည့်တိုက်", "burmese"),
        ("كتاب 1403", "persian"),
        ("١٤٠٣", "persian"),
        ("مدرسه الكبري python", "arabic"),
        ("ספר ספרייה", "hebrew"),
        ('צה"ל', "hebrew"),
        ("हिंदी फाइल", "hindi"),
    ],
)
def test_exact_hits(shelf, query, names):
    assert shelf.found(query) == set(names.split())


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Prüfung", "pruefung"),
        ("Rechtschreibprüfung", "rechtschreib"),
        ("Examenstermin", "apart"),
        ("인쇄설정", "ko-bare"),
        ("バイオリン", "ate"),
        ("เเละ", "thai-other"),
        ("ຫ້ອງສະຫມຸດ", "lao"),
        ("gdzie znajdę listę studentów", "polish"),
        *((query.format(word), word) for word in ("papa", "papá") for query in ("{}", '"{}"', "{} come", '"mi {}"')),
        *((f"con {word}", word) for word in ("ma", "má", "mã")),
    ],
)
def test_first_hit(shelf, query, first):
    results = shelf.index.search(query)
    assert (shelf.name(results.hits[0]), results.corrected) == (first, None)
    assert all(hit.score < 0.99 * results.hits[0].score for hit in results.hits[1:])


@pytest.mark.parametrize(
    ("query", "name", "marked"),
    [
        ("Prüfung", "rechtschreib", "Rechtschreibprüfung"),
        ("ค้นหา", "thai", "ค้นหา"),
        ("الكبرى", "arabic", "الكُبرى"),
        ("كتاب", "persian", "کتاب\u200cهای"),
        ("ספר", "hebrew", "הספרים"),
    ],
)
def test_highlights(shelf, query, name, marked):
    assert highlighted(shelf.hit(query, name))[0] == marked


def test_an_explanation_adds_up(shelf):
    from scova.search.explaining import explain

    for query, name in (("papá come", "papa"), ("Examenstermin", "apart"), ("バイオリン", "ate")):
        ranked = explain(shelf.index.snapshot(), query, shelf.hit(query, name).url).ranked
        assert ranked.parts.total() == pytest.approx(ranked.score, abs=1e-3)
