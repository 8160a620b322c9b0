"""Do the examples in the manual's page on file servers hold?"""

import re
import shlex

from support.manual import DOCS
from support.site import run_scova

import scova

MANUAL = DOCS.joinpath("ftp.md").read_text("utf-8")


def test_the_listing_imports_and_each_query_finds_what_is_said(tmp_path):
    (tmp_path / "files.txt").write_text(re.search(r"(?s)```text\n(.*?)```", MANUAL)[1], "utf-8")
    command = re.search(r"(?m)^scova (crawl files.txt .*)", MANUAL)[1]
    assert run_scova(*shlex.split(command), cwd=tmp_path).returncode == 0
    examples = re.findall(r"(?m)^\| `(.+?)` \| .+ \| (.+) \|$", MANUAL)
    assert len(examples) > 10
    with scova.Index(tmp_path / "scova-index") as index:
        found = [(query, ", ".join(hit.title for hit in index.search(query).hits)) for query, _ in examples]
    assert found == examples


def test_the_options_that_it_names_exist():
    named = set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", MANUAL)) - {"--ssl-reqd", "--list-only", "--time-style"}
    usage = run_scova("crawl", "--help").stdout
    assert [option for option in named if not re.search(rf"{option}\s", usage)] == []
