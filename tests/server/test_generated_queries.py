"""Does any query fail, or give counts that disagree, along any link that its answer offers?

For a longer run, name more seeds: `SCOVA_QUERY_SEEDS=100 pytest tests/server/test_generated_queries.py`.
"""

import os
import random
import re
from urllib.parse import urlencode

import pytest
import turbohtml
from support.documents import docx, paragraph, pdf
from support.served import Served

import scova

WORDS = {
    "en": ["tea", "teas", "green", "kettle", "brewing", "the", "debian", "HashMap", "C++", "tea-pot", "2024"],
    "it": ["tè", "città", "perché", "acqua", "tazze", "l'erba", "debian"],
    "de": ["Tee", "Straße", "grüner", "Wasserkocher", "debian"],
    "ru": ["чай", "чайник", "зелёный", "iso"],
    "zh": ["绿茶", "茶壶", "使用必读", "軟件", "茶"],
    "ja": ["お茶", "急須", "ケトル"],
    "ar": ["شاي", "الماء"],
}
EVERY_WORD = [word for words in WORDS.values() for word in words]
FILTERS = [
    "url:1",
    "url:*site*",
    "path:/it/*",
    "site:site.test",
    "site:files.test/pub",
    "lang:it",
    "lang:zh,de",
    "lang:xx",
    "kind:page",
    "kind:file",
    "kind:document",
    "kind:folder",
    "kind:link",
    "type:pdf",
    "type:iso",
    "type:archive",
    "type:html,zip",
    "size:<1kb",
    "size:>1mb",
    "size:1kb..2gb",
    "after:2021-06",
    "before:2023",
    "year:2022",
    "year:2020,2024",
    "source:none",
    "in:all",
    "sort:date",
    "sort:size",
    "sort:name",
    "sort:size-asc",
    "sort:date-asc",
    "sort:relevance",
]
FIELDS = ["title:", "h1:", "h2:", "p:", "nav:", "table/td:", "main/p:", "nothing:"]
DEBRIS = [
    *"\"()*?-:/\\'<>&%#+[]{}.,“「\0\u200d\u0301😀\t",
    "OR",
    "AND",
    "NOT",
    "size:",
    "year:x",
    "sort:",
    "**",
    "after:9999",
]
FACET_PARAMETERS = {"language": "lang"}
QUERIES_FOR_EACH_SEED = 30


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Pages, documents and files share their words, in sources of their own and mixed in a folder."""
    root, chance = tmp_path_factory.mktemp("generated"), random.Random(0)

    def text(language, count):
        return " ".join(chance.choices(WORDS[language], k=count))

    def write(path, body):
        (file := root / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(body)
        os.utime(file, (modified := chance.randrange(1_580_000_000, 1_730_000_000), modified))

    listing = [
        ".:",
        "drwxr-xr-x 2 ftp ftp 4096 2024-03-02 15:13 tea",
        "lrwxrwxrwx 1 ftp ftp 3 2021-03-02 15:13 teas -> tea",
    ]
    for number, language in enumerate([*WORDS, "en"] * 4):
        body = (
            f"<h1>{text(language, 1)}</h1><p>{text(language, 4)}.<h2>{text(language, 1)}</h2><table><td>{text('en', 1)}"
        )
        page = (
            f"<meta charset=utf-8><html lang={language}><title>{text(language, 2)}</title><nav>menu</nav><main>{body}"
        )
        write(f"{'site' if number % 4 else 'share'}/{language}/{number}.html", page.encode())
        documents = {"pdf": pdf([[text("en", 3)]]), "docx": docx(paragraph(text(language, 3))), "zip": b"PK"}
        kind = chance.choice([*documents, "md"])
        write(f"share/{text(language, 1)} {number}.{kind}", documents.get(kind) or text(language, 3).encode())
        name = f"{text(language, 1)}-{text('en', 1)}{number}{chance.choice(['.iso', '.tar.gz', '.PDF', '.disk', ''])}"
        listing.append(f"-rw-r--r-- 1 ftp ftp {chance.randrange(10**7)} {2019 + number % 6}-10-17 18:56 {name}")
    write(
        "listing.txt", "\n".join([*listing, "", "./tea:", "-rw-r--r-- 1 ftp ftp 0 2022-11-12 00:00 green", ""]).encode()
    )
    write("private/pay.html", b"<title>Tea</title><p>green tea salaries")
    index = scova.Index(root / "index")
    for name, base_url in (("site", "https://site.test/"), ("share", "https://share.test/")):
        index.crawl(root / name, base_url=base_url)
    index.crawl(root / "listing.txt", base_url="ftp://files.test/pub/")
    index.crawl(root / "private", base_url="https://private.test/", private=True)
    with Served(index.folder) as served:
        yield served


def term(chance, depth):
    words = chance.choice([EVERY_WORD, WORDS["en"]])
    word, inner = chance.choice(words), lambda: term(chance, depth + 1)
    simple = [
        *[lambda: word] * 5,
        lambda: f'"{word} {chance.choice(words)}"',
        lambda: chance.choice([f"{word[:2]}*", f"*{word[1:3]}*", f"*{word[-2:]}", f"{word[0]}?{word[2:]}*", "*.iso"]),
        lambda: chance.choice([word[:-1], word + "x", word.upper(), "salaries", "zzz"]),
        *[lambda: chance.choice(FILTERS)] * 2,
    ]
    compound = [
        lambda: f"{inner()} {chance.choice(['OR', 'OR', 'AND', 'NOT'])} {inner()}",
        lambda: f"({inner()} {chance.choice(['OR ', ''])}{inner()})",
        lambda: f"-{inner()}",
        lambda: chance.choice(FIELDS) + inner(),
    ]
    return chance.choice(simple + compound * (depth < 2))()


def query(chance):
    text = " ".join(term(chance, 0) for _ in range(chance.choice([1, 1, 2, 2, 3])))
    while chance.random() < 0.2:
        at = chance.randrange(len(text) + 1)
        text = text[:at] + chance.choice(DEBRIS) + text[at + chance.randrange(2) :]
    return text


def ask_api(server, **parameters):
    """None if the query is refused as malformed."""
    reply = server.get("/api/search", **parameters)
    assert reply.status in (200, 400), parameters
    assert reply.status == 200 or reply.json["error"], parameters
    return reply.json if reply.status == 200 else None


def every_url(server, total, limit, **parameters):
    urls = []
    for page in range(1, total // limit + 2):
        answer = ask_api(server, limit=limit, page=page, **parameters)
        assert answer and answer["total"] == total, parameters
        urls += [hit["url"] for hit in answer["hits"]]
    assert len(urls) == len(set(urls)) == total, parameters
    return set(urls)


def check_api(server, **parameters):
    if not (answer := ask_api(server, facets="true", **parameters)):
        return
    total, facets = answer["total"], answer["facets"]
    urls = every_url(server, total, 13, **parameters)
    assert not any("private.test" in url for url in urls), parameters
    assert sum(facets["kind"].values()) == sum(facets["source"].values()) == total, parameters
    for order in ("relevance", "date", "size", "name"):
        assert every_url(server, total, 40, sort=order, **parameters) == urls, (parameters, order)
    for facet, counts in facets.items():
        assert sum(counts.values()) <= total, (parameters, facet)
        for value, count in counts.items():
            chosen = {FACET_PARAMETERS.get(facet, facet): value}
            assert every_url(server, count, 100, **parameters, **chosen) <= urls, parameters


def open_page(server, link):
    """The page and the total that it states."""
    reply = server.get(link.removeprefix("."), {"Accept-Language": "en"})
    assert reply.status == 200, link
    page = turbohtml.parse(reply.text)
    stated = re.match(r"\d+", page.select_one(".summary h2").text)
    return page, int(stated[0]) if stated else 0


def check_search_page(server, text, chance):
    """Follows every link of the first page, and every link of one page that a facet leads to."""
    link = f"./?{urlencode({'q': text})}"
    status = server.get(link[1:]).status
    assert status in (200, 400), text
    for _ in range(2 if status == 200 and text.strip() else 0):
        page, total = open_page(server, link)
        narrower = []
        for facet in page.select(".facets a"):
            found = open_page(server, target := facet.attrs["href"])[1]
            if "aria-current" not in facet.attrs and facet.select("span"):
                assert found == int(facet.select("span")[-1].text), target
                narrower.append(target)
        for order in page.select(".summary nav a, .pager a"):
            assert open_page(server, order.attrs["href"])[1] == total, order.attrs["href"]
        for other in page.select(".notice a, .empty a, .exactness"):
            open_page(server, other.attrs["href"])
        shown = len(page.select(".hits > li"))
        while following := page.select_one(".pager a[rel=next]"):
            page = open_page(server, following.attrs["href"])[0]
            shown += len(page.select(".hits > li"))
        assert shown == total, link
        if not narrower:
            break
        link = chance.choice(narrower)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SCOVA_QUERY_SEEDS", "3"))))
def test_no_query_fails_and_its_counts_agree(server, seed):
    chance = random.Random(seed)
    for _ in range(QUERIES_FOR_EACH_SEED):
        text = query(chance)
        check_api(
            server, q=text, **chance.choice([{}, {}, {"any": "true"}, {"prefix": "true"}, {"exact": 1}, {"typing": 1}])
        )
        check_search_page(server, text, chance)
        assert server.get("/api/complete", q=text).status == 200, text
