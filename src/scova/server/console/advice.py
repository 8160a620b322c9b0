"""How does an error or warning name the console's own controls, where it was written for the command line?

The crawler words each message once, and it is stored so. A setting's flag becomes its label by the table of settings,
so a new setting needs nothing here. A test holds every message in the package against these rules.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scova.server.languages.phrases import translate
from scova.sources.settings.table import SETTINGS


class AdvicePart(NamedTuple):
    """A stretch of a message. With a `setting` it is that field's label, and with a `page` the name of a control."""

    text: str
    setting: str = ""
    page: str = ""


# What a message says, and what the console says: the words before a control, its label, and the page that it is on.
COMMANDS = (
    (r'crawl with --force \("Accept the change" in the console\)', "press ", "Accept the change", "sources"),
    (
        r'run once with --retry-login \("Try the login again" in the console\)',
        "press ",
        "Try the login again",
        "sources",
    ),
    (r"--force", "", "Force a crawl", "source"),
    (r"(?:run|use) `scova remove --reopen`", "press ", "Open again", "sources"),
    (r"run `scova remove \w+`", "press ", "Remove", "source"),
    (r"`scova remove SOURCE`", "", "Remove", "source"),
    (r"run `scova meaning on`", "turn on ", "Larger model", "meaning"),
    (r"`scova meaning on`", "", "Larger model", "meaning"),
    (r"run `scova reindex`", "press ", "Rebuild the index", "sources"),
    (r"as in `scova crawl URL`", "under ", "Add a source", "sources"),
    (r"`scova crawl`", "", "Refresh", "sources"),
    (r"`scova status(?: --verify)?`(?= lists| names)", "", "Sources", "sources"),
    (r"`?scova log`?", "", "Skip log", "log"),
)
_FLAGS = {flag: name for name, it in SETTINGS.items() if it.form for flag in it.flag.name.split("/")}
_NAMES = "|".join(name for name, it in SETTINGS.items() if it.form)
_UNMISTAKABLE_NAMES = "|".join(name for name in _FLAGS.values() if "_" in name)
_RULES = (
    *(f"(?P<command{number}>{pattern})" for number, (pattern, *_) in enumerate(COMMANDS)),
    rf"(?P<flag>{'|'.join(_FLAGS)})",
    rf"(?:the setting |(?<=name it in ))(?P<named>{_NAMES})",
    rf"(?P<bare>{_UNMISTAKABLE_NAMES})(?: \(--[\w-]+\))?",
)
# Only as a word of its own, so never inside an address.
_MENTION = re.compile(rf"(?<![^\s(])(?:{'|'.join(_RULES)})(?=[,;.:)]?(?:\s|$))")
_NEXT_WORD = re.compile(r" ([^\s,;]*[^\s,;.)])")
_SAID_ALREADY = ", or in the console"


def advice(message: str, language: str) -> list[AdvicePart]:
    """The message, which stays English, with each label as the console shows it in `language`."""
    return [piece for piece in _pieces(message.replace(_SAID_ALREADY, ""), language) if piece.text]


def settings_named(message: str) -> list[str]:
    return [piece.setting for piece in advice(message, "en") if piece.setting]


def _pieces(message: str, language: str) -> Iterator[AdvicePart]:
    done = 0
    while mention := _MENTION.search(message, done):
        yield AdvicePart(message[done : mention.start()])
        done, rule = mention.end(), mention.lastgroup or ""
        if rule.startswith("command"):
            _, words, label, page = COMMANDS[int(rule.removeprefix("command"))]
            yield from (AdvicePart(words), AdvicePart(f"“{translate(language, label)}”", page=page))
            continue
        name = _FLAGS.get(mention[rule], mention[rule])
        field = SETTINGS[name].form
        assert field
        label = translate(language, field.label)
        if rule == "flag" and (word := _NEXT_WORD.match(message, done)) and _is_value(name, word[1]):
            label, done = f"{label}: {word[1]}", word.end()
        yield AdvicePart(f"“{label}”", setting=name)
    yield AdvicePart(message[done:])


def _is_value(name: str, word: str) -> bool:
    """Is the word after a flag what to type, as in `--render never`, and not the rest of the sentence?"""
    setting = SETTINGS[name]
    is_prose = word.isalpha() and word.islower() and word not in (setting.example, "none")
    return not setting.is_switch and (not is_prose or name in ("also_read", "hosts"))
