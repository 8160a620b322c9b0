"""What does `scova search` print?"""

import json
import re
import shlex
import subprocess

import pytest
from support.manual import ROOT
from support.shelf import page
from support.site import run_scova, scova_command


@pytest.fixture(scope="module")
def site(module_site):
    module_site.page("/a", page('<h2 id="brew">Brewing</h2><p>Green tea \x1b[31m needs --cool water</p>', "Green"))
    module_site.page("/b", page("<p>Black tea and coffee</p>", "Black"))
    module_site.crawl()
    return module_site


def test_readable_hits_have_a_title_a_link_and_an_inert_snippet(site):
    lines = site.run("search", "green", "tea", "--facets").stdout.splitlines()
    assert lines[:2] == ["1. Green", "   https://site.test/a.html#brew"]
    assert "Green tea" in lines[2] and "\x1b" not in lines[2]
    assert "language: en (1)" in lines
    assert lines[-1].startswith("1 hit (")


def test_json_has_the_documented_shape(site):
    answer = json.loads(site.run("search", "tea -green", "--json").stdout)
    (hit,) = answer["hits"]
    assert (answer["total"], answer["relaxed"], answer["suggestion"]) == (1, False, None)
    assert (hit["url"], hit["title"], hit["kind"]) == ("https://site.test/b.html", "Black", "page")
    assert (hit["snippet"], hit["highlights"]) == ("Black tea and coffee", [[6, 9]])
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", hit["modified"])


def test_a_query_may_begin_with_dashes(site):
    assert json.loads(site.run("search", "--cool", "--json").stdout)["total"] == 1


def test_a_typo_is_corrected_and_says_how_to_search_as_typed(site):
    lines = site.run("search", "cofee").stdout.splitlines()
    assert lines[:4] == ["Showing results for: coffee", "For the words as typed, add --exact.", "", "1. Black"]


def test_close_matches_are_marked_and_exact_leaves_them_out(site):
    printed = site.run("search", "green", "coffee").stdout
    assert printed.startswith("These results are the closest") and "Green (close match)" in printed
    assert "close" not in site.run("search", "tea").stdout
    done = run_scova("search", "--index", site.index.folder, "--batch", "--exact", input="green coffee\ncofee\ntea\n")
    assert [json.loads(line)["total"] for line in done.stdout.splitlines()] == [0, 0, 2]


def test_no_hits_is_success_with_a_suggestion(site):
    done = site.run("search", "cofee", "--exact")
    assert done.returncode == 0
    assert "No hits" in done.stdout and "Did you mean: coffee" in done.stdout


@pytest.mark.parametrize(("arguments", "message"), [(["size:>lots"], "size"), ([], "QUERY")])
def test_a_wrong_call_exits_with_2(site, arguments, message):
    done = site.run("search", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr and "Traceback" not in done.stderr


def test_batch_answers_each_line_at_once_and_goes_on_after_an_error(site):
    command = scova_command("search", "--index", site.index.folder, "--batch", "--limit", "1")
    answers = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for line in (b"\xef\xbb\xbftea\r\n", b"size:>lots\n", b"\xff\n", b"\n", b"coffee\n"):
            process.stdin.write(line)
            process.stdin.flush()
            answers.append(json.loads(process.stdout.readline()))
    assert process.returncode == 0
    assert [answer.get("total", "error") for answer in answers] == [2, "error", "error", 0, 1]
    assert len(answers[0]["hits"]) == 1


def test_the_documented_examples_run(site):
    examples = re.findall(r"^scova (search .*)$", (ROOT / "docs" / "ranking.md").read_text("utf-8"), re.MULTILINE)
    assert examples
    for example in examples:
        typed, _, redirected = example.partition(" < ")
        done = run_scova(*shlex.split(typed), "--index", site.index.folder, input="tea\n" * bool(redirected))
        assert done.returncode == 0 and "tea" in done.stdout, example
