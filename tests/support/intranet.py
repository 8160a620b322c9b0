"""Seeded pages and questions that touch whatever a search works out from the whole index, and the answers to compare.

Each folder has words of its own, so a word, spelling or date that comes from the wrong folder changes some answer.
"""

import pytest

from scova.errors import QueryError
from scova.search.assist.complete import completions
from scova.search.engine import search
from scova.search.retrievers.structure.select import select

_TEXTS = {
    "en": "the tea of this office is for all staff and their guests with green leaves budget holiday report",
    "de": "der Tee und die Tabelle ist nicht für alle mit dem Urlaub Antrag auch eine grüne Bericht",
    "fr": "le thé et la table pour tous les invités avec des feuilles comment est dans une rapport",
}
COMMON = {language: text.split() for language, text in _TEXTS.items()}
# Each stands in only a few folders.
RARE = [
    *["colour", "colours", "color", "Wi-Fi", "wifi", "log in", "login", "on-line", "online", "papá", "papa", "cafe"],
    *["café", "Urlaubsantrag", "Tabellenformat", "Format", "Formattabelle", "payroll", "payrolls", "payment", "pay"],
    *["redundancy", "redundant", "merger", "merges", "open_file", "open_fill", "os.path.join", "PostgreSQL", "NEF"],
    *[
        "postgresql",
        "绿茶文化",
        "绿茶价格",
        "bergamot",
        "bergamots",
        "bergen",
        "zeppelin",
        "zeppelins",
        "x² + 1",
        "C++",
    ],
]
QUERIES = [
    *(word.lower() for word in RARE),
    *["tea", "Tee", "thé", "green tea", "tea budget holiday", "how do I get the holiday report", "comment table"],
    *["payrol", "redundancey", "bergamott tea", "zepelin", "mergre", "open_fiel", "gree ntea", "berg", "zepp", "paym"],
    *["wi fi", "Antrag", "Urlaub Antrag", "绿茶", "greentea", '"green leaves"', "tea -budget", "pay*", "*rol*", "+"],
    *["title:tea", "tea OR Tee", "in:p tea", "zeppelni in:page", "category:fees", "Category:Fees tea", "tag:physics"],
    *["tea sort:date", "tea sort:title", "tea lang:de", "tea section:guide", "tea path:/v2/", "tea site:docs.test"],
    *["kind:page", "kind:folder", "kind:document", "type:zip", "*.zip", "note*.txt", "archive", "archve", "pinned"],
]
TYPED = ["pay", "be", "ze", "red", "tea pa", "green le", "绿茶", "post", "arch", "Urlaubs", "open_f", "wi"]
SUBFOLDERS = ["", "guide/", "guide/", "news/", "v1/", "v2/", "de/"]


def pages(chooser, url, count, others=()):
    """By path below `url`. Some are versions, translations or lists of others, or link to the URLs `others`."""
    rare, language = chooser.sample(RARE, 9), chooser.choice(["en", "en", "en", "de", "fr"])
    newest, made = chooser.randrange(2015, 2026), {}
    for number in range(count):
        folder = chooser.choice(SUBFOLDERS)
        own = "de" if folder == "de/" else language
        words = chooser.choices(COMMON[own], k=chooser.randrange(15, 90)) + chooser.choices(
            rare, k=chooser.randrange(7)
        )
        chooser.shuffle(words)
        title, text, path = " ".join(words[:3]), " ".join(words), f"{folder}page-{chooser.randrange(10**6)}.html"
        head = ""
        if chooser.random() < 0.5:
            head += f'<meta property="article:published_time" content="{newest - number % 5}-03-0{number % 9 + 1}">'
        if "payroll" in rare and chooser.random() < 0.5:
            head += '<meta property="article:section" content="Fees">'
        head += f'<meta property="article:tag" content="{chooser.choice(["Physics", "physics", "PHYSICS", rare[0]])}">'
        linked = chooser.choice([*(url + it for it in made), *others] or [url])
        if chooser.random() < 0.2:
            head += f'<link rel="alternate" hreflang="de" href="{linked}">'
            head += f'<link rel="alternate" hreflang="en" href="{url}{path}">'
        body = f'<h1>{title}</h1><p>{text}.</p><p>See <a href="{linked}">{" ".join(words[-3:])}</a> for more.</p>'
        if folder.startswith("v"):
            topic = chooser.randrange(3)
            title, path = f"Tea manual {topic}", f"{folder}manual-{topic}.html"
            body = f"<h1>{title}</h1><p>{' '.join(COMMON['en'][topic:] * 2)} {chooser.choice(rare)} {number}.</p>"
        made[path] = (
            f'<html lang="{own}"><meta charset=utf-8><title>{title}</title>{head}<nav>Home {rare[1]}</nav>{body}'
        )
    teasers = (
        f'<article><h2><a href="{url}{path}">{path}</a></h2>{html.partition("</h1>")[2]}</article>'
        for path, html in list(made.items())[:4]
    )
    made["list.html"] = f"<meta charset=utf-8><title>All tea</title><main>{''.join(teasers)}</main>"
    made[f"notes {rare[2].split()[0].strip('+')}.txt"] = (
        f"Notes on tea and {rare[3]} and {chooser.choice(COMMON['en'])}."
    )
    made[f"archive-{chooser.choice(['payroll', 'merger', 'zeppelin'])}-{chooser.randrange(10**6)}.zip"] = "no archive"
    return made


def answers(snapshot, chooser, count=None):
    """The same `chooser` asks the same questions."""
    found = {typed: completions(snapshot, typed) for typed in TYPED}
    found["elements"] = select(snapshot, "p", 0).total
    for query in chooser.sample(QUERIES, count or len(QUERIES)):
        options = chooser.choice(
            [{}, {}, {"typing": True}, {"language": "de"}, {"any_word": True}, {"refine": "section:news"}]
        )
        try:
            results = search(snapshot, query, limit=500, facets=True, **options)
        except QueryError as error:
            found[query] = str(error)
        else:
            found[f"{query} {options}"] = comparable(results.to_json())
    return found


def comparable(results):
    """Files that score the same come in the order in which they are stored, so that order is not compared."""
    hits = results["hits"]
    order = ["a file" if hit["snippet"].startswith("/") else hit["url"] for hit in hits]
    scores = {hit["url"]: hit.pop("score") for hit in hits}
    return results | {"took_ms": 0, "order": order, "scores": scores, "hits": {hit["url"]: hit for hit in hits}}


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for question, answer in expected.items():
        if isinstance(answer, dict) and "scores" in answer:
            answer = answer | {"scores": pytest.approx(answer["scores"], rel=1e-5, abs=1e-6)}
        assert found[question] == answer, question
