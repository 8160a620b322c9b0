"""Does the search box mean what it says, and take whatever is pasted?"""

import random
from datetime import UTC, datetime

import pytest

from scova.errors import QueryError
from scova.fields.filters import UNBOUNDED, AddressFilter, LabelFilter, RangeFilter, SiteFilter
from scova.query import tree
from scova.query.lexer import PREFIXES
from scova.query.parser import MAX_NESTING, MAX_QUERY_CHARACTERS, parse
from scova.query.tree import And, Compound, Element, Literal, Not, Or, Phrase, Title, Wildcard, Word


def outline(node):
    match node:
        case Word(word):
            return word
        case Phrase(words):
            return f"<{' '.join(words)}>"
        case Literal(words, marks) | Wildcard(_, words, marks):
            text = "".join(mark + word for mark, word in zip(marks, (*words, ""), strict=True))
            return f"{type(node).__name__.lower()}[{text}]"
        case Compound(parts):
            return "+".join(map(outline, parts))
        case And(children, written):
            return f"({(' & ' if written else ' ').join(map(outline, children))})"
        case Or(children):
            return f"({' | '.join(map(outline, children))})"
        case Not(child):
            return f"!{outline(child)}"
        case Title(child):
            return f"TITLE:{outline(child)}"
        case Element(tags, child):
            return f"{'/'.join(tags)}:{outline(child)}"
        case LabelFilter(field, labels):
            return f"{field}:{','.join(sorted(labels))}"
    return type(node).__name__


def day(*date):
    return int(datetime(*date, tzinfo=UTC).timestamp())


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Green  TEA", "(green tea)"),
        ("a and b or c", "((a & b) | c)"),
        ("a b Or c", "(a (b | c))"),
        ("a AND (b OR c)", "(a & (b | c))"),
        ("a AND(b OR c)", "(a & (b | c))"),
        ("a NOT b -cc not d", "(a !b !cc not d)"),
        ("a AND NOT b", "(a & !b)"),
        ('a -(b OR c) -"d e" -title:f', "(a !(b | c) !<d e> !TITLE:f)"),
        ("a -os.path", "(a !<os path>)"),
        ("AND", "and"),
        ("or a NOT", "(or a not)"),
        ("(a OR) b", "(a or b)"),
        ("ls -l", "(ls literal[-l])"),
        ("茶 -杯", "(茶 !杯)"),
        ("+tea", "tea"),
        ('"a b" OR “c, d” OR ＂e＂ OR 「f」', "(<a b> | <c d> | <e> | <f>)"),
        ('"C++ templates"', "literal[c++templates]"),
        ("C++, C#?", "(literal[c++] literal[c#])"),
        (":= ->> List<String>", "(literal[:=] literal[->>] literal[list<string>])"),
        ("std::vector code::x --no-owner", "(literal[std::vector] literal[code::x] literal[--no-owner])"),
        (".NET __init__ int[]", "(literal[.net] literal[__init__] literal[int[]])"),
        ("open() (built-in function)", "(open <built in> function)"),
        ("(a OR f(x))", "(a | literal[f(x])"),
        ("what is - a tuple ?", "(what is a tuple)"),
        ("?", "literal[?]"),
        ("https://a.org/b?c=*", "<https a org b c>"),
        ("os.path.join() 3.11 e.g. stat_activity", "(os+path+join <3 11> <e g> <stat activity>)"),
        ("l'icona dell’icona qu'il Python's don't", "(icona icona il python <don t>)"),
        ("matric\u00adulation a\0b", "(matriculation a b)"),
        ('((a) "b 5" c', "(a <b 5> c)"),
        ('5" disk "unclosed', "(5 disk unclosed)"),
        ("tea* *ching* pg_st?t*", "(wildcard[tea*] wildcard[*ching*] wildcard[pg_st?t*])"),
        ("**kwargs what?", "(literal[**kwargs] what)"),
        ("*.*", "(literal[*.*] | kind:file)"),
        ("* type:pdf", "type:pdf"),
        ("note:this title: x", "(<note this> title x)"),
        ('Title:(a OR "b c")', "TITLE:(a | <b c>)"),
        ("head/title:ueda table:(a td:b -cc)", "(head/title:ueda table:(a td:b !cc))"),
        ("code:404 in:house", "(code:404 <in house>)"),
        ("type:(pdf OR doc) lang:it,fr", "((type:pdf | type:doc) (language:it | language:fr))"),
        ("ｔｉｔｌｅ：ＰＤＦ\u3000ﾃｰﾌﾞﾙ", "(TITLE:pdf <て ー ぶ る>)"),
        ("C++教程，關於“页眉”", "(literal[c++]+<教 程>+<关 于> <页 眉>)"),
        ("6.2级地震", "<6 2 级>+<地 震>"),
    ],
)
def test_meaning(typed, meant):
    assert outline(parse(typed).root) == meant


def test_any_word_takes_lower_case_operators_as_words():
    assert outline(parse("a and b or c OR d", any_word=True).root) == "(a and b or (c | d))"


def test_a_name_pattern_is_kept_whole():
    assert parse("Debian-1?.*").root.pattern == "debian-1?.*"


@pytest.mark.parametrize("typed", ["", " \t", '""', "sort:date", "in:all"])
def test_nothing_asked_for(typed):
    assert parse(typed).root is None


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("size:>10mb", RangeFilter("size", 10 * 2**20 + 1, UNBOUNDED)),
        ("size:<=1.5KiB", RangeFilter("size", 0, 1537)),
        ("size:1k..2k", RangeFilter("size", 1024, 2049)),
        ("size:975", RangeFilter("size", 975, 976)),
        ("after:2024-01-31", RangeFilter("modified", day(2024, 2, 1), UNBOUNDED)),
        ("after:2023/12", RangeFilter("modified", day(2024, 1, 1), UNBOUNDED)),
        ("before:2024", RangeFilter("modified", -UNBOUNDED, day(2024, 1, 1))),
        ("year:2024", RangeFilter("modified", day(2024, 1, 1), day(2025, 1, 1))),
        ("site:https://Docs.Example.org:8443/A%20b", SiteFilter("docs.example.org", 8443, "/a b")),
        ("site:bücher.example", SiteFilter("xn--bcher-kva.example")),
        ("lang:zh-CN", LabelFilter("language", frozenset({"zh"}))),
        ("type:.TAR.gz", LabelFilter("type", frozenset({"tar.gz"}))),
        ('path:"Città vecchia"', AddressFilter("citta vecchia", whole_url=False)),
    ],
)
def test_filter_values(typed, meant):
    assert parse(typed).root == meant


def test_order_and_scope():
    query = parse("in:all tea sort:size-asc")
    assert query == tree.Query(Word("tea", "tea"), sort="size", reverse=True, everywhere=True)


@pytest.mark.parametrize(
    ("typed", "column", "advice"),
    [
        ("tea size:>lots", 10, ">10mb"),
        ("after:2024-02-30", 7, "2024-01-31"),
        ("茶 kind:banana", 8, "document"),
        ("sort:luck", 6, "date"),
        ('title:"release notes', 7, "never closed"),
        ("title:(a size:1)", 10, "move it out"),
        ("(" * 99 + "a" + ")" * 99, MAX_NESTING + 1, "nests"),
        ("NOT " * 99 + "a", 4 * MAX_NESTING + 1, "nests"),
        ("a* " * 99, 97, "wildcards"),
    ],
)
def test_errors_give_the_column(typed, column, advice):
    with pytest.raises(QueryError, match=f"column {column}") as raised:
        parse(typed)
    assert (raised.value.column, raised.value.query) == (column, typed)
    assert advice in str(raised.value)


def test_length_limit():
    assert parse("all'" * (MAX_QUERY_CHARACTERS // 5) + "ora").root.word == "ora"
    assert len(parse("word, " * (MAX_QUERY_CHARACTERS // 6)).root.children) == MAX_QUERY_CHARACTERS // 6
    with pytest.raises(QueryError, match="10,000"):
        parse("a" * (MAX_QUERY_CHARACTERS + 1))


CHARACTERS = "  ()\"“”「」-*?:/.,'_+#<>[]\\%\0\u00ad\u0301ﾞ゛\udc80a茶ﾃ日éß㍿½"
TEXT = [*CHARACTERS, "b1", "AND", "or", "NOT", "l'", "'s", "29", "h2", "::"]
SYNTAX = [*(f"{name}:" for name in sorted(PREFIXES)), "h2:", "in:all", "2024", ">1k", "date"]


@pytest.mark.parametrize("alphabet", [TEXT, TEXT + SYNTAX], ids=["text", "syntax"])
def test_any_text_gives_a_sound_tree_or_a_placed_error(alphabet):
    chance = random.Random(4)
    for _ in range(8000):
        typed = "".join(chance.choices(alphabet, k=chance.randrange(1, 12)))
        try:
            root = parse(typed, any_word=chance.random() < 0.2).root
        except QueryError as error:
            assert alphabet is not TEXT, typed
            assert 1 <= error.column <= len(typed)
            continue
        for node in tree.walk(root) if root else []:
            if isinstance(node, And | Or):
                assert len(node.children) > 1, typed
            if isinstance(node, tree.Text):
                assert node.text.encode() and all(node.words), typed
                assert node.words or (isinstance(node, Literal) and node.marks[0]), typed
            if isinstance(node, Literal | Wildcard):
                assert len(node.marks) == len(node.words) + 1, typed


def test_a_written_out_tree_parses_back():
    chance = random.Random(5)

    def build(depth):
        kind = chance.choice(["word", "AND", "OR", "NOT"]) if depth else "word"
        if kind == "word":
            word = chance.choice(["tea", "cup", "pot"])
            return word, Word(word, word)
        (left, first), (right, second) = build(depth - 1), build(depth - 1)
        if kind == "NOT":
            return f"({left} AND -({right} OR {right}))", And((first, Not(Or((second, second)))), written=True)
        return f"({left} {kind} {right})", Or((first, second)) if kind == "OR" else And((first, second), written=True)

    for _ in range(300):
        typed, meant = build(4)
        assert parse(typed).root == meant
