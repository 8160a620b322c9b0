"""Do selectors, search-box elements and Scheme searches agree with a walk of each page's tree?"""

import random

import pytest
from support.site import BASE_URL, paths
from support.trees import TAGS, VALUES, WORDS, Page, combinations

import scova

_ATTRIBUTE_TESTS = {
    "=": lambda value, wanted: value == wanted,
    "~=": lambda value, wanted: wanted in value.split(),
    "|=": lambda value, wanted: value == wanted or value.startswith(wanted + "-"),
    "^=": lambda value, wanted: wanted != "" and value.startswith(wanted),
    "$=": lambda value, wanted: wanted != "" and value.endswith(wanted),
    "*=": lambda value, wanted: wanted != "" and wanted in value,
}
# For each combinator: an element's relatives on the left, and on the right.
_RELATIVES = {
    " ": (lambda node: node.ancestors, lambda node: node.descendants),
    ">": (lambda node: node.ancestors[:1], lambda node: node.children),
    "+": (lambda node: _before(node)[-1:], lambda node: _after(node)[:1]),
    "~": (lambda node: _before(node), lambda node: _after(node)),
}


def _before(node):
    return node.siblings[: node.siblings.index(node)]


def _after(node):
    return node.siblings[node.siblings.index(node) + 1 :]


@pytest.fixture(scope="module")
def crawled(module_site):
    """Crawled twice with changes between, so that URLs interleave across segments and some pages are dead."""
    chance = random.Random(1)
    pages = {}
    for names in (range(0, 40, 2), [*range(1, 20, 2), 4, 10]):
        for name in (f"p{number:02}" for number in names):
            pages[name] = Page(name, chance)
            module_site.page(name, "<!doctype html>" + pages[name].root.html())
        index = module_site.crawl()
    nodes = [node for name in sorted(pages) for node in pages[name].nodes]
    return index, nodes


def _url(node):
    return f"{BASE_URL}{node.page.name}.html"


def _phrase(chance):
    return " ".join(chance.choices(WORDS, k=chance.choice([1, 1, 2])))


def _attribute(chance):
    name, operator = chance.choice(["class", "id", "title", "data-n"]), chance.choice([*_ATTRIBUTE_TESTS, ""])
    wanted = chance.choice("123") if name == "data-n" else chance.choice([*VALUES, "&"])
    if not operator:
        return f"[{name}]", lambda node: name in node.attributes
    flag, fold = chance.choice([("", str), ("", str), (" i", str.lower)])
    holds = _ATTRIBUTE_TESTS[operator]
    text = f'[{name}{operator}"{wanted}"{flag}]'
    return text, lambda node: name in node.attributes and holds(fold(node.attributes[name]), fold(wanted))


def _nth(chance, depth):
    step, offset = chance.choice([0, 0, 0, 1, 2, 3, -1, -2]), chance.choice([1, 1, 2, 3, 0, -1])
    last, kind = chance.choice(["", "last-"]), chance.choice(["child", "child", "of-type"])
    of, among = _complex(chance, depth - 1) if depth and kind == "child" and chance.random() < 0.4 else ("", bool)

    def matches(node):
        counted = [other for other in node.siblings if (among(other) if kind == "child" else other.tag == node.tag)]
        counted = counted[::-1] if last else counted
        return node in counted and any(step * n + offset == counted.index(node) + 1 for n in range(9))

    return f":nth-{last}{kind}({step}n{offset:+}{of and ' of ' + of})", matches


def _test(chance, depth):
    kind = chance.choice(
        ["attribute", "class", "nth", "contains", "empty", *(["not", "is", "has", "has"] * bool(depth))]
    )
    if kind == "attribute":
        return _attribute(chance)
    if kind == "class":
        return ".a", lambda node: "a" in node.attributes.get("class", "").split()
    if kind == "nth":
        return _nth(chance, depth)
    if kind == "contains":
        phrase = _phrase(chance)
        return f':contains("{phrase}")', lambda node: node.holds(phrase)
    if kind == "empty":
        return ":empty", lambda node: not node.content
    options = [(_relative if kind == "has" else _complex)(chance, depth - 1) for _ in range(chance.choice([1, 1, 2]))]
    text = f":{kind}({', '.join(text for text, _ in options)})"
    return text, lambda node: any(matches(node) for _, matches in options) != (kind == "not")


def _compound(chance, depth):
    tag = chance.choice([*TAGS, "div", "span", "*", "*", "*", "html"])
    tests = [_test(chance, depth) for _ in range(chance.choice([0, 0, 1, 1, 2]))]
    text = tag + "".join(text for text, _ in tests)
    return text, lambda node: tag in ("*", node.tag) and all(matches(node) for _, matches in tests)


def _complex(chance, depth):
    text, own = _compound(chance, depth)
    if chance.random() < 0.55:
        return text, own
    combinator, (left_text, left) = chance.choice(list(_RELATIVES)), _complex(chance, depth)
    return (
        f"{left_text} {combinator} {text}",
        lambda node: own(node) and any(map(left, _RELATIVES[combinator][0](node))),
    )


def _relative(chance, depth):
    combinator, (text, own) = chance.choice(list(_RELATIVES)), _compound(chance, depth)
    rest_text, rest = _relative(chance, depth) if chance.random() < 0.25 else ("", bool)
    return (
        f"{combinator} {text} {rest_text}",
        lambda node: any(own(other) and rest(other) for other in _RELATIVES[combinator][1](node)),
    )


def test_a_first_selector_which_finds_no_column_made(crawled):
    index, nodes = crawled
    chance = random.Random(11)
    for _ in range(200):
        selector, matches = _complex(chance, 1)
        with scova.Index(index.folder) as fresh:
            assert fresh.select(selector, 0).total == sum(map(matches, nodes)), selector


@pytest.mark.parametrize("seed", range(4))
def test_selectors(crawled, seed):
    index, nodes = crawled
    chance = random.Random(seed)
    fruitful = 0
    for _ in range(200):
        selector, matches = _complex(chance, 2)
        expected = [(_url(node), node.number) for node in nodes if matches(node)]
        offset = chance.choice([0, 0, chance.randint(0, len(expected) + 1)])
        selection = index.select(selector, None, offset=offset, max_text_characters=0)
        assert [(match.url, match.element) for match in selection.matches] == expected[offset:], selector
        assert selection.total == index.select(selector, 0).total == len(expected)
        fruitful += bool(expected)
    assert fruitful > 60


def _path(chance, depth):
    """A selector of tags and ancestors alone."""
    tag, kind = chance.choice([*TAGS, "*", "html"]), chance.choice([" ", ">", "is", "not"] if depth else [""])
    other_text, other = _path(chance, depth - 1) if kind else ("", bool)
    text = f"{other_text} {kind} {tag}" if kind in _RELATIVES else f"{tag}:{kind}({other_text}, kbd)" if kind else tag

    def matches(node):
        if kind in _RELATIVES:
            return any(map(other, _RELATIVES[kind][0](node)))
        return not kind or (other(node) or node.tag == "kbd") == (kind == "is")

    return text, lambda node: tag in ("*", node.tag) and matches(node)


def test_selectors_of_tags_alone_which_are_soon_counted_from_an_outline(crawled):
    index, nodes = crawled
    chance = random.Random(9)
    for _ in range(150):
        selector, matches = _path(chance, chance.randint(1, 3))
        expected = sum(map(matches, nodes))
        assert (index.select(selector, 0).total, index.select(selector, 1).total) == (expected, expected), selector


def _inside(chance, depth):
    """A part of a search-box query, and whether an element satisfies it."""
    kind = chance.choice(["text", "text", *(["AND", "OR", "AND NOT", "element"] * bool(depth))])
    if kind == "text":
        phrase = _phrase(chance)
        return f'"{phrase}"', lambda node: node.holds(phrase)
    (left_text, left), (right_text, right) = _inside(chance, depth - 1), _inside(chance, depth - 1)
    if kind == "element":
        return f"(span:{left_text})", lambda node: any(n.tag == "span" and left(n) for n in node.descendants)
    both = {"AND": lambda a, b: a and b, "OR": lambda a, b: a or b, "AND NOT": lambda a, b: a and not b}[kind]
    return f"({left_text} {kind} {right_text})", lambda node: both(left(node), right(node))


def test_search_box(crawled):
    index, nodes = crawled
    chance = random.Random(7)
    for _ in range(150):
        *outer, tag = chance.choices(["div", "section", "span", "kbd"], k=chance.choice([1, 1, 2]))
        text, satisfies = _inside(chance, 2)
        query = f"{'/'.join([*outer, tag])}:{text}"
        placed = [n for n in nodes if n.tag == tag and all(any(a.tag == name for a in n.ancestors) for name in outer)]
        expected = {f"/{node.page.name}.html" for node in placed if satisfies(node)}
        results = index.search(query, limit=100)
        assert (set() if results.relaxed else set(paths(results))) == expected, query


def _search(chance, depth):
    arguments = [
        _search(chance, depth - 1) if depth and chance.random() < 0.75 else _phrase(chance)
        for _ in range(chance.choice([0, 1, 1, 2]))
    ]
    return (chance.choice(["div", "span", "section", "kbd", "wbr" if not arguments else "div"]), *arguments)


def _written(search):
    return f'"{search}"' if isinstance(search, str) else f"(search {' '.join(map(_written, search))})"


def _result(chance, depth):
    """A Scheme expression, and the hits that it has at an element."""
    if depth == 0 or chance.random() < 0.5:
        search = _search(chance, 2)
        return _written(search), lambda node: combinations(node, search)
    (left_text, left), (right_text, right) = _result(chance, depth - 1), _result(chance, depth - 1)
    form, hits = chance.choice(
        [
            ("(sdb:and {} {})", lambda node: right(node) and left(node)),
            ("(sdb:or {} {})", lambda node: left(node) or right(node)),
            ("(sdb:without {} {})", lambda node: [] if right(node) else left(node)),
            (
                '(search "section" (sdb:or {} {}))',
                lambda node: [
                    (node.number, *hit)
                    for below in node.descendants * (node.tag == "section")
                    for hit in left(below) or right(below)
                ],
            ),
        ]
    )
    return form.format(left_text, right_text), hits


def test_scheme_searches(crawled):
    index, nodes = crawled
    chance = random.Random(3)
    show = "(lambda (hit) (display (cons (sdb:url-str hit) (sdb:element-ids hit))) (newline))"
    for _ in range(100):
        text, hits = _result(chance, 2)
        expected = [(node, hit) for node in nodes for hit in hits(node)]
        outcome = index.scheme(f"(define r {text}) (sdb:iterate r {show} 300) (sdb:count r)")
        assert outcome.output.splitlines() == [f"({_url(n)} {' '.join(map(str, hit))})" for n, hit in expected[:300]]
        assert int(outcome.value) == len(expected), text
