"""Does the manual match the product?"""

import re
import shutil

import pytest
from support.manual import ROOT

import scova
from scova.cli.app import build_app

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
COMMAND = build_app()


def read(name):
    return (ROOT / name).read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read(page), re.MULTILINE | re.DOTALL)


def leaves(command=COMMAND, names=()):
    for name, child in command.commands.items():
        yield from leaves(child, (*names, name)) if hasattr(child, "commands") else [((*names, name), child)]


def flags(command):
    return {flag for it in command.params for flag in (*it.opts, *it.secondary_opts) if flag.startswith("--")}


@pytest.mark.parametrize(
    ("names", "command"), list(leaves()), ids=lambda it: " ".join(it) if isinstance(it, tuple) else ""
)
def test_every_option_is_in_the_reference_and_help_has_examples(names, command):
    row = next(line for line in read("docs/reference.md").splitlines() if re.match(rf"\| `{names[0]}\b", line))
    described = row + (read("docs/settings.md") if "settings" in row else "")
    assert flags(command) - {"--index"} <= set(re.findall(r"--[a-z-]+", described))
    assert f"scova {names[0]}" in command.help + COMMAND.commands[names[0]].help


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_shown_exists_with_its_options(page):
    known = dict(leaves())
    for block in blocks(page, "sh"):
        for line in re.findall(r"(?:^|bin/)scova (\w.*)", block.replace("\\\n", " "), re.MULTILINE):
            words = re.sub(r"""'[^']*'?|"[^"]*"?|#.*""", "", line).split()
            command = known.get(tuple(words[:1])) or known[tuple(words[:2])]
            own = words[: words.index("|")] if "|" in words else words
            assert {word for word in own if word.startswith("--")} <= flags(command), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", read(page), flags=re.DOTALL)
    for path, fragment in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if fragment:
            headings = re.findall(r"^#+ (.*)", read(target), re.MULTILINE)
            assert fragment in [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings]


def test_the_readme_lists_every_page_and_ci_runs_its_test_command():
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in read("README.md")] == []
    test_command = next(block for block in blocks("README.md", "sh") if "pytest" in block)
    assert test_command in read(".ci/run")


def test_the_python_example_runs_and_every_method_is_described(tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    exec(blocks("docs/reference.md", "python")[0], {})
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith("https://tea.example.org/teas/green.html")
    assert lines[-2:] == ["Steep for two minutes.", "0"]
    public = {name for name in vars(scova.Index) if not name.startswith("_")} - {"snapshot"}
    assert [name for name in public if f"`{name}" not in read("docs/reference.md")] == []
