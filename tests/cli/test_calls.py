"""Are typed arguments taken as they were meant, and does the shell complete them?"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.shell_completion import BashComplete

from scova.cli.app import build_app


@pytest.fixture(scope="module")
def teas(module_site):
    module_site.page("chai.html", "<p>Spiced tea is chai.")
    module_site.page("ls.html", "<p>Plain tea, listed by ls -h today.")
    module_site.crawl()
    return module_site


@pytest.mark.parametrize("words", ["tea -chai", "-chai tea", "ls -h"])
def test_no_word_of_a_query_asks_for_help(teas, words):
    printed = teas.run("search", *words.split()).stdout
    assert "ls.html" in printed
    assert "chai.html" not in printed


@pytest.mark.parametrize("command", ["search", "crawl"])
def test_short_help(teas, command):
    assert teas.run(command, "-h").stdout.startswith(f"Usage: scova {command}")


@pytest.mark.skipif(not shutil.which("bash") and not os.environ.get("CI"), reason="needs bash")
def test_bash_completes_once_it_is_installed(tmp_path):
    home = tmp_path / "my home"
    home.mkdir()
    (home / ".bashrc").write_text("KEPT=yes")
    script = """
        scova --install-completion >&2; scova --install-completion >&2
        source ~/.bashrc
        ask() { COMP_WORDS=(scova "$@") COMP_CWORD=$# COMPREPLY=(); _scova_completion scova; echo "${COMPREPLY[*]}"; }
        ask sel; ask search --fa; ask words sp; echo $KEPT
    """
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"HOME": str(home), "PATH": path}
    done = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["select", "--facets", "split", "yes"]
    assert (home / ".bashrc").read_text().count("source") == 1


@pytest.mark.parametrize("words", [["crawl"], ["serve"], ["check"], ["extract"], ["crawl", "--ca-file"]])
def test_what_may_be_a_path_completes_as_one(words):
    completions = BashComplete(build_app(), {}, "scova", "_SCOVA_COMPLETE").get_completions(words, "man")
    assert [it.type for it in completions] == ["file"]
