"""Which pages does each kind of query find?"""

import pytest
from support.shelf import Shelf, highlighted, page

from scova.errors import QueryError, UsageError
from scova.search.retrievers.words import lookup

PAGES = {
    "green": page("<p>green <b>tea</b> leaves</p>", "Leaves"),
    "black": page("<p>black tea with milk</p><p>green</p><p>tea again</p>", "Breakfast"),
    "coffee": page("<p>black coffee, no milk</p>", "Green beans"),
    "teaching": page("<p>teaching and searching</p>"),
    "cpp": page("<p>written in C++ with std::vector</p>"),
    "c": page("<p>written in C, with a std vector</p><p>C #include</p>"),
    "sharp": page("<p>written in C# with List&lt;String&gt;</p>"),
    "operators": page("<table><tr><td>:=</td><td>assigns</td></tr></table><p>use a-&gt;&gt;b and --no-owner</p>"),
    "owner": page("<p>there is no owner of a list, string or arrow -&gt;</p>"),
    "open": page("<p>open(file) is a built-in function. What is a tuple? See https://example.org/a/b now.</p>"),
    "terms": page("<dl><dt>Foo</dt><dd>Bar</dd></dl><p>yel<b>low</b> matric&shy;ulation</p>"),
    "accents": page("<p>la citt&agrave; di Löwis, l'icona e le finestre</p>", lang="it"),
    "curly": page("<p>premere l’icona della finestra</p>", lang="it"),
    "identifiers": page("<p>a HashMap in pg_stat_activity</p>"),
    "widths": page("<p>PDF のテーブルと国際会議</p>", lang="ja"),
    "wide": page("<p>Ｆ＃と＄ＰＡＴＨは５０％、ｉｏ：：ｒｅａｄ　＜＝＞</p>", lang="ja"),
    "narrow": page("<p>50% of 51, so x &lt;=&gt; y</p>"),
    "checksum": page(f"<p>{'0f' * 200}</p>"),
    "simple": page("<p>这是一段简单的单元格说明，页眉在上。</p>", lang="zh"),
    "parted": page("<p>第一页，眉毛。</p><p>页</p><p>眉</p><p>语\n法</p>", lang="zh"),
    "lowered": page("<p>H₂O and CO₂ on 20 m², as of v3.11.2</p>"),
    "level": page("<p>H2O and CO<sub>2</sub>, as of 3.11</p>"),
    "letters": page("<p>H, O, CO and m, as of 3.12 and 2.11</p>"),
    "schema": page("<p>CREATE TABLE IF NOT EXISTS t (a NOT NULL)</p><p>db_prepare_v2, repair, QuerySet</p>"),
    "variable": page("<p>queryset = queryset</p>"),
    "menu": page("<nav data-scova-ignore>walruses</nav><p>seals <span data-scova-ignore>narwhal</span> swim</p>"),
    "walrus": page("<h2>Walrus</h2><p>a tusk</p>"),
    "undeclared": "<p>Le biciclette sono parcheggiate nella piazza, e non si possono usare per andare alla stazione.",
    "latin": '<meta charset="windows-1252"><title>Café</title><p>crème brûlée for dessert</p>'.encode("cp1252"),
    "gbk": '<meta charset="gbk"><title>图书馆</title><p>借阅规则和开放时间</p>'.encode("gbk"),
    "sjis": '<meta charset="shift_jis"><title>天気</title><p>あしたは晴れるでしょう</p>'.encode("shift_jis"),
}


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    shelf = Shelf(tmp_path_factory.mktemp("matching")).add(PAGES)
    with shelf.index:
        yield shelf


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("green tea", "green black"),
        ("GREEN leaf*", ""),
        ('"green tea"', "green"),
        ("“green tea”", "green"),
        ('"green tea" OR "black tea"', "green black"),
        ('"green tea" OR "tea leaves"', "green"),
        ("milk -coffee", "black"),
        ("milk NOT coffee", "black"),
        ("tea and milk or coffee", "black coffee"),
        ("black (coffee OR leaves)", "coffee"),
        ("teach", "teaching"),
        ('"teach"', ""),
        ("tea*", "green black teaching"),
        ("*ching*", "teaching"),
        ("t*ing", "teaching"),
        ("pg_stat*", "identifiers"),
        ("title:green", "coffee"),
        ('title:"green beans"', "coffee"),
        ("title:bean milk", "coffee"),
        ("green -title:green", "green black"),
        ("h2:walrus", "walrus"),
        ("lang:it", "accents curly undeclared"),
        ("C++", "cpp"),
        ("C#", "sharp"),
        (":=", "operators"),
        ("->>", "operators"),
        ("List<String>", "sharp"),
        ("std::vector", "cpp"),
        ("--no-owner", "operators"),
        ("open() (built-in function)", "open"),
        ("what is a tuple?", "open"),
        ("https://example.org/a/b", "open"),
        ("hash map", "identifiers"),
        ("stat_activity", "identifiers"),
        ("foo bar", "terms"),
        ("foobar", ""),
        ("yellow matriculation", "terms"),
        ("citta lowis", "accents"),
        ("icona", "accents curly"),
        ("finestra", "accents curly"),
        ("bicicletta", "undeclared"),
        ("ＰＤＦ", "widths"),
        ("ﾃｰﾌﾞﾙ", "widths"),
        ("F#", "wide"),
        ("＄ＰＡＴＨ", "wide"),
        ("50%", "wide narrow"),
        ("51%", ""),
        ("io::read", "wide"),
        ("<=>", "wide narrow"),
        pytest.param("0f" * 200, "checksum", id="a token that counts by its beginning"),
        pytest.param(f"({'0f' * 200})", "checksum", id="the same in brackets"),
        ("国際", "widths"),
        ("單元格", "simple"),
        ("段简", "simple"),
        ('"页眉"', "simple"),
        ('"语法"', "parted"),
        ("CREATE TABLE IF NOT EXISTS", "schema"),
        ("a NOT NULL,", "schema"),
        ("create -NULL", ""),
        ("create NOT null", ""),
        ("H2O", "lowered level"),
        ("h₂o", "lowered level"),
        ("p:co2", "lowered level"),
        ("co -co2", "letters"),
        ("m2", "lowered"),
        ("3.11", "lowered level"),
        ("v3.11", "lowered level"),
        ('"3.11"', "level"),
        ("walrus", "walrus"),
        ("walrus in:all", "walrus menu"),
        ("narwhal", ""),
        ('"seals narwhal"', ""),
        ('"seals narwhal" in:all', "menu"),
        ("", ""),
    ],
)
def test_query_finds(shelf, query, expected):
    assert shelf.found(query) == set(expected.split())


def test_a_word_is_found_on_pages_of_several_languages(tmp_path):
    pages = {f"p{n}": page(f"<p>radio zoom {n}</p>", lang=lang) for n, lang in enumerate(["it", "en", "de"] * 3)}
    shelf = Shelf(tmp_path).add(pages)
    with shelf.index:
        assert [highlighted(hit) for hit in shelf.index.search("radio zoom").hits] == [["radio", "zoom"]] * 9


@pytest.mark.parametrize("term", ["H2O", "H₂O", "v3.11"])
def test_a_formula_or_version_stays_whole_in_a_relaxed_search(shelf, term):
    results = shelf.index.search(f"{term} xyzzyq")
    assert (results.relaxed, results.total) == (True, 2)


def test_two_characters_that_no_dictionary_joins_are_first_sought_as_a_word(tmp_path):
    filler = "这里有很多没有意思的文字，" * 20
    pages = {
        "zone": page(f"<h2>设置分区</h2><p>有时要用。{filler}</p><h2>其他</h2><p>重新设置系统的时区。</p>", lang="zh"),
        "disk": page("<p>设置分区时要小心。</p>", lang="zh"),
    }
    shelf = Shelf(tmp_path).add(pages)
    with shelf.index:
        assert shelf.found("时区") == {"zone"}
        assert highlighted(shelf.hit("设置时区", "zone")) == ["设置", "时区"]
        assert "分区" in highlighted(shelf.index.search("磁盘分区怎么设置").hits[0])[0]
        apart = shelf.index.search("区要")
        assert (apart.relaxed, apart.total) == (True, 2)


def test_a_name_is_respelt_as_one_that_exists(shelf):
    assert shelf.index.search("prepair").suggestion == "repair"
    assert shelf.index.search("db_prepair_v2").suggestion == "db_prepare_v2"


def test_a_completion_keeps_the_inner_capitals_that_were_typed(shelf):
    assert shelf.index.complete("QueryS") == ["QuerySet"]


def test_an_exclusion_may_stand_alone(shelf):
    assert shelf.found("-tea") == set(PAGES) - {"green", "black"}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("coffee tusk", "coffee walrus"),
        ("milk tusk -coffee", "black walrus"),
        ("(milk -coffee) tusk", "black walrus"),
        ("icona tusk lang:it", "accents curly"),
        ("milk tusk title:green", "coffee"),
        ("code:tusk", "walrus"),
        ("tusk-shaped", "walrus"),
    ],
)
def test_a_search_that_finds_nothing_is_relaxed_within_its_limits(shelf, query, expected):
    results = shelf.index.search(query)
    assert results.relaxed
    assert {shelf.name(hit) for hit in results.hits} == set(expected.split())


@pytest.mark.parametrize("query", ["coffee AND tusk", '"coffee tusk"', "unheard unseen"])
def test_what_was_spelled_out_is_not_relaxed(shelf, query):
    results = shelf.index.search(query)
    assert (results.total, results.relaxed) == (0, False)


def test_any_word_puts_pages_with_more_of_them_first(shelf):
    assert shelf.ranked("coffee milk", any_word=True) == ["coffee", "black"]


def test_a_misspelt_word_is_corrected(shelf):
    results = shelf.index.search("cofee")
    assert (results.total, results.corrected, results.suggestion) == (1, "coffee", None)


def test_refinements_narrow_the_typed_query(shelf):
    assert shelf.found("icona OR tusk", refine="lang:en") == {"walrus"}


@pytest.mark.parametrize(
    ("query", "name", "title", "snippet"),
    [
        ("creme", "latin", "Café", "crème brûlée for dessert"),
        ("规则", "gbk", "图书馆", "借阅规则和开放时间"),
        ("晴れ", "sjis", "天気", "あしたは晴れるでしょう"),
    ],
)
def test_declared_encodings_read_well(shelf, query, name, title, snippet):
    hit = shelf.hit(query, name)
    assert (hit.title, hit.snippet) == (title, snippet)


@pytest.mark.parametrize(
    ("query", "name", "expected"),
    [
        ("段简", "simple", ["段简"]),
        ("單元格", "simple", ["单元格"]),
        ("C++", "cpp", ["C++"]),
        (":=", "operators", [":="]),
        ("$path 50% <=>", "wide", ["＄ＰＡＴＨ", "５０％", "＜＝＞"]),
        ("--no-owner", "operators", ["--no-owner"]),
        ('"green tea"', "green", ["green tea"]),
        ("*ching", "teaching", ["teaching", "searching"]),
        ("finestra citta", "accents", ["città", "finestre"]),
        ("hash map", "identifiers", ["HashMap"]),
    ],
)
def test_matches_are_highlighted(shelf, query, name, expected):
    assert highlighted(shelf.hit(query, name)) == expected


def test_a_search_that_takes_too_long_is_refused(shelf, monkeypatch):
    monkeypatch.setattr(lookup, "query_seconds", lambda: -1.0)
    with pytest.raises(QueryError, match="took more than"):
        shelf.index.search("tea* milk")


def test_a_search_that_needs_too_much_memory_is_refused(shelf, monkeypatch):
    monkeypatch.setattr(lookup, "MAX_POSTINGS", 3)
    with pytest.raises(QueryError, match="too many common words"):
        shelf.index.search("tea milk")


@pytest.mark.parametrize("query", ["tea", "tea milk", '"a b"', "t*", ":=", "页眉", "-tea tea", "tea in:all", "p:tea"])
def test_pages_without_words_can_be_searched(wordless, query):
    assert wordless.index.search(query).total == 0


@pytest.fixture(scope="module")
def wordless(tmp_path_factory):
    return Shelf(tmp_path_factory.mktemp("wordless")).add({"empty": page(""), "ornament": page("<p>|</p>")})


@pytest.mark.parametrize("options", [{"page": 0}, {"limit": -1}])
def test_impossible_paging_is_refused(shelf, options):
    with pytest.raises(UsageError, match="page 1 or more"):
        shelf.index.search("tea", **options)
