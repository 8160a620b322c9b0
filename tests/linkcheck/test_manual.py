"""Do the examples in the manual's pages on the link check and on documents hold?"""

import re
import shlex

import pytest
from support.manual import DOCS
from support.site import run_scova


@pytest.mark.parametrize("page", ["link-check.md", "documents.md"])
def test_examples(page, tmp_path, monkeypatch):
    """In what an example prints, `...` stands for any text."""
    text = (DOCS / page).read_text("utf-8")
    folder = tmp_path / re.search(r"Take a folder `(\w+)`", text)[1]
    for name, content in re.findall(r"^\| `([\w/-]+\.\w+)` \| `(.*)` \|$", text, re.MULTILINE):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, "utf-8")
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"^\$ scova (.*)\n((?:[^$`].*\n)*)", text, re.MULTILINE)
    assert examples
    for command, shown in examples:
        done = run_scova(*shlex.split(command))
        assert re.fullmatch(".*".join(map(re.escape, shown.split("..."))), done.stdout, re.DOTALL), done
    for program in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(program, {})


def test_every_option_of_check_is_in_the_manual():
    options = set(re.findall(r"^  (--[\w-]+)", run_scova("check", "--help").stdout, re.MULTILINE))
    assert "--external" in options
    assert options <= set(re.findall(r"--[\w-]+", (DOCS / "link-check.md").read_text("utf-8")))
