"""Does every message that can reach the console name its controls there, and no flag or command?"""

import ast
import re

import pytest
from support.phrases import PACKAGE, used_phrases

from scova.server.console.advice import COMMANDS, advice
from scova.sources.settings.table import SETTINGS

# Their messages are for the command line alone, or they are about starting the server or another program.
ELSEWHERE = ("cli/", "access/", "server/", "crawl/cluster", "sources/web/rendering/browser/", "store/backup.py")
NOT_OF_THE_CONSOLE = re.compile(r"--(index|only|external|cluster)\b|`scova status` (once|to upgrade)")
COMMAND_LINE = re.compile(
    r"(?<![^\s(`])--[a-z]|`scova [a-z]|\bscova log|(?<![\w{])(" + "|".join(it for it in SETTINGS if "_" in it) + r")\b"
)


def worded(message, language="en"):
    return "".join(piece.text for piece in advice(message, language))


def messages_in(path):
    """Each text with a space that is neither a docstring nor SQL, with X for whatever is filled in."""
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    skipped = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    skipped |= {id(part) for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    for node in nodes:
        if isinstance(node, ast.JoinedStr | ast.Constant) and id(node) not in skipped:
            parts = getattr(node, "values", [node])
            text = "".join(str(it.value) if isinstance(it, ast.Constant) else "X" for it in parts)
            if " " in text and not re.search("SELECT|CREATE|INSERT|UPDATE", text):
                yield text


def test_no_message_of_the_package_names_a_flag_or_a_command_in_the_console():
    paths = [it for it in PACKAGE.rglob("*.py") if not it.relative_to(PACKAGE).as_posix().startswith(ELSEWHERE)]
    paths = [it for it in paths if it != PACKAGE / "sources" / "settings" / "table.py"]
    advising = [text for path in paths for text in messages_in(path) if COMMAND_LINE.search(text)]
    assert len(advising) > 50
    assert [it for it in advising if COMMAND_LINE.search(worded(it)) and not NOT_OF_THE_CONSOLE.search(it)] == []


def test_each_control_that_advice_names_is_on_a_screen():
    visitors, console = used_phrases()
    assert {label for _, _, label, _ in COMMANDS} <= {*visitors, *console}


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("raise --max-body-bytes to read it", "raise “Largest file in bytes” to read it"),
        ("or crawl with --render never to do without", "or crawl with “Run JavaScript: never” to do without"),
        ("with --login and --login-url", "with “Login” and “Page with the sign-in form”"),
        ("--also-read xyz reads it", "“Also read as text: xyz” reads it"),
        ("the setting depth must be a number", "“Link depth” must be a number"),
        ("cookies goes in cookie_file (--cookie-file), not 'x'", "cookies goes in “Cookie file”, not 'x'"),
        ("it is missing; run `scova reindex` to rebuild it", "it is missing; press “Rebuild the index” to rebuild it"),
        ("https://a.test/--force/max_pages is gone", "https://a.test/--force/max_pages is gone"),
    ],
)
def test_wording(message, expected):
    assert worded(message) == expected


def test_a_label_is_in_the_language_of_the_console():
    assert worded("raise max_pages; see `scova log`", "zh") == "raise “最多页面数”; see “跳过记录”"
