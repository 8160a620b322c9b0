"""Does every command's output behave in a pipe, and keep crawled text from steering a terminal?"""

import os
import re
import subprocess

import pytest
from support.site import scova_command

ESCAPES = "\x1b]0;title\x07\x9b2J\u202e"


@pytest.fixture(scope="module")
def hostile(module_site):
    module_site.page(
        "index.html",
        f'<meta charset=utf-8><title>Tea {ESCAPES}</title><p id="{ESCAPES}">Green tea {ESCAPES}'
        f'<a href="http://[{ESCAPES}">more</a>' + "<p>More tea is on its way." * 1000,
    )
    module_site.crawl()
    return module_site


@pytest.mark.parametrize(
    "call",
    [
        "search tea",
        "select title",
        "select --csv title",
        "extract {root}/index.html",
        "check {root}",
        "check --json {root}",
        "check --html - {root}",
    ],
)
def test_crawled_escape_codes_are_not_printed(hostile, call):
    command, *arguments = (word.format(root=hostile.root) for word in call.split())
    printed = hostile.run(command, *arguments).stdout
    assert "]0;title" in printed
    assert not re.search("[\x1b\x07\x9b\u202e]", printed)


def run_into(output, site, *arguments):
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    command = scova_command(*arguments, "--index", site.index.folder)
    return subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True, env=buffered)


@pytest.mark.skipif(os.name != "posix", reason="Windows reports a closed pipe otherwise")
@pytest.mark.parametrize("arguments", [["status"], ["select", "p"]], ids=["short", "long"])
def test_a_reader_that_left_ends_the_command_quietly(hostile, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        finished = run_into(pipe, hostile, *arguments)
    assert (finished.returncode, finished.stderr) == (141, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", [["status"], ["select", "p"]], ids=["short", "long"])
def test_a_full_disk_is_named(hostile, arguments):
    with open("/dev/full", "wb") as full:
        finished = run_into(full, hostile, *arguments)
    assert (finished.returncode, finished.stderr) == (2, "error: cannot write the output: No space left on device\n")


def test_a_mistyped_search_option_is_pointed_out(hostile):
    assert "the option is --limit" in hostile.run("search", "tea", "--limt", "5").stderr
    assert hostile.run("search", "--no-owner").stderr == ""


def test_serving_a_catalog_that_cannot_be_read_is_one_message(site):
    site.page("tea", "<p>Green tea")
    (catalog,) = site.crawl().folder.glob("sources/*/catalog.sqlite")
    catalog.write_bytes(b"not a database" * 100)
    finished = site.run("serve", "--port", "0")
    assert finished.returncode == 2
    assert re.fullmatch("error: .*catalog.*damaged.*\n", finished.stderr)
