"""How good are the results on sites made by WordPress, MediaWiki, Hugo and Jekyll?

Each program publishes the same fifty posts on loopback. The site is recorded once, as `cms/NAME/site.warc.gz` in the
work folder, with each post's URL, date and model-labelled query in `posts.json`.
"""

import json
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote

import scova
from bench.college import generators, mediawiki, wordpress
from bench.harness import report, work

_BUILDERS = dict.fromkeys(wordpress.THEMES, wordpress.build) | {
    "mediawiki": mediawiki.build,
    "hugo": generators.build_hugo,
    "jekyll": generators.build_jekyll,
}
# No post and no reader's comment has these words, so a post that they find is found through its chrome.
_FORM_QUERIES = ("leave", '"email address"')
_LABEL_QUERIES = (
    "edit",
    "posted",
    "categorized",
    "tagged",
    "mastodon",
    '"filed under"',
    '"published march"',
    '"from campus wiki"',
    '"retrieved from"',
)
_GUTTER_QUERY = '"1 2 3" OR "college 2"'
# These must stay: a reader's comment, and a warning that recurs.
_COMMENT_QUERY, _WARNING_QUERY = "splendid", '"never share your password"'


def _score(name: str, recording: Path, scratch: Path) -> tuple[list[object], list[object]]:
    posts = {unquote(post["url"]): post for post in json.loads((recording / "posts.json").read_text())}
    with scova.Index(scratch / "index") as index:
        index.crawl(recording / "site.warc.gz")

        def found(*queries: str) -> int:
            hits = [hit for query in queries for hit in index.search(query, 200, exact=True).hits]
            return len(posts.keys() & {unquote(hit.url) for hit in hits})

        places = lists = dated = 0
        reciprocal_ranks = 0.0
        for url, post in posts.items():
            urls = [unquote(hit.url) for hit in index.search(post["query"]).hits]
            places, lists = places + len(urls[:3]), lists + sum(it not in posts for it in urls[:3])
            reciprocal_ranks += 1 / (urls.index(url) + 1) if url in urls else 0
            for hit in index.search(f'"{post["title"]}"', 200).hits:
                if unquote(hit.url) == url and hit.modified is not None:
                    dated += datetime.fromtimestamp(hit.modified, UTC).date().isoformat() == post["date"]
        newest = [posts.get(unquote(hit.url), {}).get("date", "a list") for hit in index.search("tuition fees").hits]
        ranking = [f"{lists} of {places} ({lists / places:.0%})", f"{reciprocal_ranks / len(posts):.3f}"]
        chrome = [found(*_FORM_QUERIES), found(*_LABEL_QUERIES), found(_GUTTER_QUERY)]
        return (
            [name, *ranking, f"{dated} of {len(posts)}", newest[0]],
            [name, *chrome, found(_COMMENT_QUERY), found(_WARNING_QUERY)],
        )


def run() -> None:
    saved, rows = work.folder("cms"), []
    for name, build in _BUILDERS.items():
        if not (saved / name / "posts.json").exists():
            build(saved)
        with work.scratch() as scratch:
            rows.append(_score(name, saved / name, scratch))
    ranking, chrome = zip(*rows, strict=True)
    header = ["Site", "Lists in the top three (target: under 10%)", "MRR", "Right dates", "First for `tuition fees`"]
    report.table("Posts of a college", header, ranking)
    header = ["Site", "Comment form", "Labels, edit and share links", "Gutters", "A comment", "A warning"]
    report.table("Posts found through chrome (target: none), and through what must stay", header, chrome)
