"""Would Apache refuse this file to a visitor who has no login and comes from no special address?"""

import fnmatch
import re
from collections.abc import Sequence
from typing import NamedTuple

from scova.sources.trees.folder.closed.directives import Directive
from scova.sources.trees.folder.closed.rewrites import Rewrites, redirect_refuses, search

_GROUPS = ("requireall", "requireany", "requirenone")
# Whether these hold depends on the request or the server, so what is inside may close a file but never opens one.
_OPEN_CONDITIONS = ("if", "elseif", "else", "ifdefine", "iffile", "ifdirective", "ifsection")
_ADDRESS_RULES = ("order", "allow", "deny", "satisfy")


class _Access(NamedTuple):
    is_granted: bool | None = None  # None until a `Require` is met.
    has_login: bool = False
    address_passes: bool = True
    either_is_enough: bool = False
    may_be_closed: bool = False

    def under(self, directives: Sequence[Directive]) -> "_Access":
        """Each family of directives replaces what the same family said further up."""
        access, last = self, {it.name: "".join(it.lower_words) for it in directives}
        if "authtype" in last:
            access = access._replace(has_login=last["authtype"] != "none")
        if last.keys() & {"require", *_GROUPS}:
            verdicts = [_verdict(Directive("requireany", (), list(directives))) is True]
            if last.get("authmerging") in ("and", "or") and self.is_granted is not None:
                verdicts.append(self.is_granted)
            access = access._replace(is_granted=all(verdicts) if last.get("authmerging") == "and" else any(verdicts))
        if last.keys() & set(_ADDRESS_RULES):
            for_all = {it.name for it in directives if any(map(_is_any_address, it.lower_words))}
            allowed, denied = "allow" in for_all, "deny" in for_all
            allow_wins = last.get("order", "deny,allow") == "deny,allow"
            passes = (allowed or not denied) if allow_wins else (allowed and not denied)
            access = access._replace(address_passes=passes, either_is_enough=last.get("satisfy") == "any")
        if any(it.name in _OPEN_CONDITIONS and _Access().under(it.inside).refusal() for it in directives):
            access = access._replace(may_be_closed=True)
        return access

    def refusal(self) -> str:
        is_granted = not self.has_login if self.is_granted is None else self.is_granted
        if self.may_be_closed:
            return "denies access under a condition"
        if is_granted and self.address_passes:
            return ""
        if self.either_is_enough and (self.address_passes or self.is_granted):
            return ""
        return "needs a login" if self.has_login and not is_granted else "denies access"


class Rules(NamedTuple):
    """What the .htaccess files of one folder and of those above it say. Paths are a URL's, unescaped."""

    access: _Access = _Access()
    file_sections: tuple[Directive, ...] = ()
    redirects: tuple[Directive, ...] = ()
    rewrites: Rewrites = Rewrites()

    def under(self, directives: Sequence[Directive], folder_path: str) -> "Rules":
        """The rules in a subfolder that has an .htaccess file of its own."""
        return Rules(
            self.access.under(directives),
            (*self.file_sections, *_file_sections(directives)),
            (*(it for it in directives if it.name.startswith("redirect")), *self.redirects),
            self.rewrites.under(directives, folder_path),
        )

    def admitted(self) -> "Rules":
        """For a visitor who has passed what the folder as a whole asks for."""
        return self._replace(access=_Access())

    def refusal(self, path: str) -> str:
        """What the rules do, such as `needs a login`; empty if the file is served."""
        access, name = self.access, path.rpartition("/")[2]
        for section in self.file_sections:
            if _names(section, name):
                access = access.under(section.inside)
        if refusal := access.refusal():
            return refusal
        return "answers with an error" if self.rewrites.refuse(path) or redirect_refuses(self.redirects, path) else ""


def _file_sections(directives: Sequence[Directive]) -> list[Directive]:
    sections = []
    for it in directives:
        if it.name in ("files", "filesmatch") and it.words:
            sections.append(it)
        elif it.name in _OPEN_CONDITIONS:
            sections += [
                inner._replace(inside=[it._replace(inside=inner.inside)]) for inner in _file_sections(it.inside)
            ]
    return sections


def _names(section: Directive, name: str) -> bool:
    if section.name == "filesmatch" or section.words[0] == "~":
        return search(section.words[-1], name)
    return fnmatch.fnmatchcase(name, section.words[0])


def _is_any_address(word: str) -> bool:
    """`env=!NAME` holds for a visitor who is nothing special."""
    return word == "all" or bool(re.match(r"env=!|0\.0\.0\.0/0$", word))


def _verdict(directive: Directive) -> bool | None:
    """None where it neither grants nor denies, as a `Require not` that does not match."""
    if directive.name == "require":
        words = directive.lower_words
        is_negated = words[:1] == ["not"]
        test = words[is_negated:]
        passes = test == ["all", "granted"] or (test[:1] == ["method"] and "get" in test)
        return (False if passes else None) if is_negated else passes
    verdicts = {_verdict(it) for it in directive.inside if it.name in ("require", *_GROUPS)} - {None}
    if directive.name == "requirenone":
        return False if True in verdicts else None
    return (all(verdicts) if directive.name == "requireall" else any(verdicts)) if verdicts else None
