"""Does Scova find the text that other site searches get wrong?"""

import pytest
from support.documents import pdf
from support.site import paths

FILLER = "<p>Some other words stand here, so that the page is longer than any snippet of it would be.</p>" * 6
PAGES = {
    "cpp": "<p>Templates in C++ are resolved early. Include std::vector, or a List<b>&lt;String&gt;</b>.",
    "c": "<p>Pointers in C are plain. A vector in std is a list of string values. No owner is named.<p>C #define",
    "csharp": "<p>Delegates in C# are typed.",
    "operators": "<pre>x := y -&gt;&gt; 'key'</pre><p>Pass --no-owner to skip it, or try ls -l here.",
    "arrows": "<pre>x = y -&gt; z : w</pre><p>The ls program has no l.",
    "open": '<title>Functions</title><dl><dt id="open">open(file)<dd>A built-in function.</dl>',
    "tuple": "<p>What is a tuple? It is a fixed sequence.",
    "error": '<p>ERROR: relation "users" does not exist (SQLSTATE 42P01). See https://example.org/a?b=1&amp;c=2.',
    "os-path": f'<title>os.path</title>{FILLER}<dl><dt id="os.path.join">os.path.join(path, *paths)<dd>Glue.</dl>',
    "os-tour": "<title>Tour</title><p>On any OS a path can join another path. Then call os.path.join on the path.",
    "string": f'<title>Class String</title>{FILLER}<section id="format"><h3>format</h3><p>Fills a pattern.</section>',
    "logging": f"<title>Logging</title>{FILLER}<p>The log format is a string, and each string has a format.",
    "stats": "<title>Statistics</title><h2 id='a'>pg_stat_activity</h2><p>One row for each process.",
    "hashmap": "<title>Class HashMap</title><h1>HashMap</h1><p>A table. See also ConcurrentHashMap.",
    "atlas": f"<title>Atlas</title>{FILLER}<p>A map of places that serve hash browns.",
    "vacuum": "<p>VACUUM reclaims storage. Run vacuum often.",
    "markup": "<dl><dt>Foo</dt><dd>Bar</dd></dl><p>gre<b>en</b> matric&shy;ulation",
    "accents": "<html lang=it><p>La citt&agrave; di Löwis ha l'icona.",
    "curly": "<html lang=it><p>Premi l’icona.",
    "ab": "<p>alpha beta",
    "cd": "<p>gamma delta",
    "abcd": "<p>alpha beta gamma delta",
    "acbd": "<p>alpha gamma beta<p>delta gamma<p>delta",
    "width": "<html lang=ja><p>PDFのテーブル",
    "narrow": "<html lang=ja><p>ＰＤＦ ﾃｰﾌﾞﾙ",
    "unvoiced": "<html lang=ja><p>テーフル",
    "simplified": "<html lang=zh-CN><p>这是一段简单的单元格说明。插入页眉。",
    "traditional": "<html lang=zh-TW><p>選取單元格",
    "apart": "<html lang=zh-CN><p>第一页，眉毛。<p>下一页<p>眉头",
    "japanese": "<html lang=ja><p>国際会議を開く",
    "sections": f'<title>Guide</title><h1>Guide</h1><ul><li><a href="#w">Welcome</a><li><a href="#x">Pruning</a></ul>'
    f'<section id="w"><h2>Welcome</h2>{FILLER}</section>'
    '<section id="x"><h2>Pruning</h2><p>Pruning is done in winter with shears.</section>',
    "undeclared": "I gatti della nonna corrono nel giardino e non si fermano per la cena.",
    "mislabelled": "<html lang=en><p>Les chevaux de la ferme sont dans le pré et ils ne sont pas avec nous.",
    "latin1": "<meta charset=windows-1252><title>Crème brûlée</title><p>“Caramel” à 5 €".encode("cp1252"),
    "gbk": "<meta charset=gbk><title>软件下载</title><p>办公软件列表".encode("gbk"),
    "sjis": "<meta charset=Shift_JIS><title>天気予報</title><p>明日は晴れです".encode("shift_jis"),
}


@pytest.fixture(scope="module")
def index(module_site):
    for name, content in PAGES.items():
        module_site.page(f"{name}.html", content)
    module_site.page("grammar.pdf", pdf([["本章介绍命令的语", "法和用途。"]]))
    return module_site.crawl()


def names(results):
    return [path[1:].partition(".")[0] for path in paths(results)]


def highlighted(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("C++", "cpp"),
        ("C#", "csharp"),
        (":=", "operators"),
        ("->>", "operators"),
        ("List<String>", "cpp"),
        ("std::vector", "cpp"),
        ("--no-owner", "operators"),
        ("ls -l", "operators"),
        ("open() (built-in function)", "open"),
        ("what is a tuple?", "tuple"),
        ('ERROR: relation "users" does not exist (SQLSTATE 42P01)', "error"),
        ("https://example.org/a?b=1&c=2", "error"),
        ("stat_activity", "stats"),
        ("foo bar", "markup"),
        ("foobar", ""),
        ("green", "markup"),
        ("gre", ""),
        ("matriculation", "markup"),
        ("citta", "accents"),
        ("lowis", "accents"),
        ("icona", "accents curly"),
        ("dell’icona", "accents curly"),
        ('"alpha beta" OR "gamma delta"', "ab abcd cd"),
        ("PDF lang:ja", "narrow width"),
        ("ＰＤＦ lang:ja", "narrow width"),
        ("テーブル", "narrow width"),
        ("ﾃｰﾌﾞﾙ", "narrow width"),
        ("单元格", "simplified traditional"),
        ("單元格", "simplified traditional"),
        ('"页眉"', "simplified"),
        ("页眉", "simplified"),
        ('"第一页，眉毛"', "apart"),
        ('"语法"', "grammar"),
        ("gatto giardini", "undeclared"),
        ("cheval lang:fr", "mislabelled"),
    ],
)
def test_exactly_these_pages(index, query, expected):
    results = index.search(query, exact=True)
    assert (sorted(names(results)), results.total, results.relaxed) == (expected.split(), len(expected.split()), False)


@pytest.mark.parametrize(
    ("query", "first"), [("os.path.join", "os-path"), ("String.format", "string"), ("hash map", "hashmap")]
)
def test_the_defining_page_comes_first(index, query, first):
    results = index.search(query)
    assert results.total > 1
    assert names(results)[0] == first


@pytest.mark.parametrize(("typed", "meant"), [("vaccum", "vacuum"), ("ConcurentHashMap", "ConcurrentHashMap")])
def test_a_slip_is_corrected(index, typed, meant):
    results = index.search(typed)
    assert (results.total, results.corrected) == (1, meant)


def test_a_run_that_is_no_word_is_found_and_highlighted(index):
    (hit,) = index.search("段简").hits
    assert "".join(highlighted(hit)) == "段简"


def test_a_hit_leads_to_its_section(index):
    (hit,) = index.search("pruning").hits
    assert hit.section_url.endswith("#x")
    assert "winter" in hit.snippet and "Welcome" not in hit.snippet


@pytest.mark.parametrize(
    ("query", "title", "snippet"),
    [
        ("caramel", "Crème brûlée", "“Caramel” à 5 €"),
        ("办公", "软件下载", "办公软件列表"),
        ("晴れ", "天気予報", "明日は晴れです"),
    ],
)
def test_a_declared_encoding_is_readable(index, query, title, snippet):
    (hit,) = index.search(query).hits
    assert (hit.title, hit.snippet) == (title, snippet)


def test_a_chinese_page_does_not_hide_a_japanese_one(site):
    site.page("japanese.html", PAGES["japanese"])
    assert names(site.crawl().search("国際")) == ["japanese"]
    site.page("simplified.html", PAGES["simplified"])
    assert names(site.crawl().search("国際")) == ["japanese"]
