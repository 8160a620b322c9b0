"""Do the examples in the manual's pages on queries and languages hold?"""

import os
import re
import shlex
from datetime import UTC, datetime
from pathlib import Path

import pytest
from click.testing import CliRunner
from support.manual import DOCS
from support.site import paths

from scova.cli.app import build_app
from scova.fields.readers import TYPE_GROUPS
from scova.fields.table import FILTERS

DOCS = {name: DOCS.joinpath(f"{name}.md").read_text("utf-8") for name in ("queries", "languages", "suggestions")}
QUERIES = re.findall(r"^\| `([^`]+)` \| .* \|([a-z, ]*)\|$", DOCS["queries"], re.MULTILINE)
SITE = re.findall(r"^\| `(\S+\.html)` \| ([\d-]+) \| `(.*)` \|$", DOCS["queries"], re.MULTILINE)
SAME_WORDS = re.findall(r"^\| [^|`]+ \| `(.+)` \| `(.+)` \|$", DOCS["languages"], re.MULTILINE)


@pytest.fixture(scope="module")
def index(module_site):
    for path, changed, html in SITE:
        seconds = datetime.fromisoformat(changed).replace(tzinfo=UTC).timestamp()
        os.utime(module_site.page(path, html), (seconds, seconds))
    return module_site.crawl(base_url="https://www.example.org/")


@pytest.mark.parametrize(("query", "finds"), QUERIES)
def test_query_example(index, query, finds):
    results = index.search(query)
    found, expected = [Path(path).stem for path in paths(results)], finds.replace(",", " ").split()
    assert not results.relaxed
    assert found == expected if "sort:" in query else sorted(found) == sorted(expected)


def test_every_filter_and_group_is_in_the_reference():
    assert [name for name in FILTERS if not any(f"{name}:" in query for query, _ in QUERIES)] == []
    assert [group for group in TYPE_GROUPS if f"`{group}`" not in DOCS["queries"]] == []


def test_words_that_count_as_the_same(site):
    for number, (text, _) in enumerate(SAME_WORDS):
        site.page(f"{number}.html", f"<title>.</title><p>{text}")
    index = site.crawl()
    found = [index.search(query) for _, query in SAME_WORDS]
    assert [(paths(results), results.relaxed) for results in found] == [([f"/{n}.html"], False) for n in range(12)]


@pytest.mark.parametrize("page", ["languages", "suggestions"])
def test_command_examples(index, page):
    examples = re.findall(r"^\$ scova (.*)\n((?:[^$`].*\n)*)", DOCS[page], re.MULTILINE)
    assert len(examples) == DOCS[page].count("\n$ ") > 0
    for command, printed in examples:
        arguments = shlex.split(command)
        result = CliRunner().invoke(build_app(arguments[0]), [*arguments, "--index", str(index.folder)])
        assert (command, result.output, result.exit_code) == (command, printed, 0)


@pytest.mark.parametrize("name", ["words", "synonyms", "pins", "complete"])
def test_every_option_is_documented(name):
    command = build_app(name).commands[name]
    subcommands = getattr(command, "commands", {"": command})
    options = {it for sub in subcommands.values() for parameter in sub.params for it in parameter.opts if "--" in it}
    manual = DOCS["languages"] + DOCS["suggestions"]
    assert [option for option in options - {"--index"} if option not in manual] == []
    assert [sub for sub in subcommands if f"scova {name} {sub}" not in manual] == []
