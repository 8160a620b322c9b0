"""Do `scova crawl` and `scova log` behave at a shell, killed or not, and as their manual says?"""

import csv
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest
from click.testing import CliRunner
from support.http import Reply, Server
from support.manual import DOCS
from support.site import run_scova, scova_command

from scova.cli.app import build_app
from scova.sources.outcomes import Reason
from scova.sources.settings.table import SETTINGS

MANUAL = (DOCS / "crawling.md").read_text("utf-8") + (DOCS / "settings.md").read_text("utf-8")


def invoke(*arguments):
    result = CliRunner().invoke(build_app(arguments[0]), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_crawl_counts_and_log_lists(web):
    web.article("/", "a", "gone", "broken", "skip/me")
    web.article("/a", "lost")
    web.fail("/broken", 418)
    index = ("--index", web.index.folder)

    crawl = run_scova("crawl", web.url().removeprefix("http://"), "--exclude", "/skip/", *index)

    assert crawl.returncode == 0
    assert re.match(rf"{web.url()}: 2 pages .* \d+ words, 5 links, 4 skipped \(2 not-found", crawl.stdout)
    assert crawl.stderr.startswith("Crawling ") and "\x1b" not in crawl.stderr
    assert f"not-found    {web.url('/lost')}  (HTTP 404)  from {web.url('/a')}\n" in invoke("log", *index)
    (entry,) = json.loads(invoke("log", "--json", "--reason", "418", "--source", web.origin, *index))
    assert (entry["url"], entry["reason"], entry["referrer"]) == (web.url("/broken"), "http-error", web.url())
    rows = csv.DictReader(invoke("log", "--csv", "--reason", "not-found", "--referrer", "/a", *index).splitlines())
    assert [row["url"] for row in rows] == [web.url("/lost")]
    assert json.loads(invoke("log", "SKIP", "--count", "--json", *index)) == {"excluded": 1}


def test_bad_input_gets_one_message_and_leaves_no_index(web):
    with Server() as closed:
        pass
    web.fail("/", 500)
    for arguments, code, cause in [
        ([closed.url()], 1, "refused the connection"),
        ([web.url()], 1, "HTTP 500"),
        ([web.url(), "--depth", "deep"], 2, "depth must be"),
    ]:
        result = run_scova("crawl", "--quiet", "--index", web.index.folder, *arguments)
        assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (code, "", 1)
        assert cause in result.stderr
        assert not (web.index.folder / "manifest.json").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_terminal_gets_a_progress_bar(web):
    web.route("/", lambda request: web.stopping.wait(0.5) or Reply(body="<p>slow"))
    ours, theirs = os.openpty()
    command, shown = scova_command("crawl", web.url(), "--index", web.index.folder), b""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        with suppress(OSError):
            while data := os.read(ours, 65536):
                shown += data
    os.close(ours)
    assert "━".encode() in shown and b"Crawling" not in shown


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_killed_crawl_resumes_without_fetching_finished_pages(web, name):
    paths, reached = [f"/p{number:02}" for number in range(40)], threading.Event()
    web.star(*paths)
    web.article(paths[-1], "/stuck")
    web.route("/stuck", lambda request: reached.set() or web.hang(request))
    with subprocess.Popen(scova_command("crawl", "-q", web.url(), "--index", web.index.folder)) as crawl:
        assert reached.wait(60)
        while web.index.page(web.url(paths[-1])) is None:
            time.sleep(0.05)
        crawl.send_signal(getattr(signal, name))
    assert crawl.returncode == (130 if name == "SIGINT" else -9)
    committed = {path for path in paths if web.index.page(web.url(path))}

    web.article("/stuck")
    web.crawl()

    assert web.fetched == [*sorted(set(paths) - committed), "/stuck"]
    assert web.find("about") == ["/", *paths, "/stuck"]


def test_manual_names_every_option_setting_and_reason():
    commands = [build_app(name).commands[name] for name in ("crawl", "log")]
    options = [it for command in commands for param in command.params for it in param.opts + param.secondary_opts]
    names = [*(option for option in options if option.startswith("--")), *SETTINGS, *Reason]
    assert [name for name in names if not re.search(rf"`{name}[` ]", MANUAL)] == []


def test_examples_in_the_manual_run(web, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WIKI_PASSWORD", "pw")
    monkeypatch.setenv("WIKI_TOKEN", "token")
    (tmp_path / "manual").mkdir()
    (tmp_path / "manual" / "index.html").write_text("<p>manual")
    (tmp_path / "share" / "hr").mkdir(parents=True)
    (tmp_path / "share" / "hr" / "pay.html").write_text("<p>pay")
    web.star("/docs/", "/wiki/", "/docs/news.html")
    text = MANUAL.replace("https://docs.example.org/", web.url("/docs/"))
    text = text.replace("https://wiki.example.org/", web.url("/wiki/"))
    blocks = re.findall(r"```(sh|toml)\n(.*?)```", text, re.DOTALL)
    assert len(blocks) > 3
    for language, block in blocks:
        if language == "toml":
            (tmp_path / "scova.toml").write_text(block)
        for line in block.splitlines() if language == "sh" else ():
            assert not re.search(r"https://\w+\.example", line.partition("--base-url")[0])
            invoke(*shlex.split(line.partition(" > ")[0], comments=True)[1:])
    assert len(json.loads(invoke("status", "--json"))["sources"]) == 5
