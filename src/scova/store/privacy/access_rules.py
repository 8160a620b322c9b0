"""Whom does a file server's rule let in, in the owner's groups?

A *rule* is what a file's access list says about one right, such as reading. It is written as its entries in order, each
a Windows SID after `+` or `-`: `-S-1-5-21-7-8-9-1105 +S-1-5-11`. The first entry that names a person decides, and
whoever no entry names stays out.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

NOBODY = ""
# A rule for passing through a folder may end in this entry, and `in_groups` then in a group that every asker has.
ANYBODY_PASSES, ANYBODY = "+*", ""
# The group of everybody who has signed in.
SIGNED_IN = "*"
EVERYONE = "S-1-1-0"
# The SIDs that are the same on every server, by the names that Windows shows.
WELL_KNOWN = {
    "Everyone": EVERYONE,
    "Authenticated Users": "S-1-5-11",
    "Network": "S-1-5-2",
    "Anonymous Logon": "S-1-5-7",
    "Administrators": "S-1-5-32-544",
    "Users": "S-1-5-32-545",
    "Guests": "S-1-5-32-546",
}
# Everybody who opens a file over the network holds these, whatever they are mapped to.
_HELD_BY_ALL = frozenset(WELL_KNOWN[name] for name in ("Everyone", "Authenticated Users", "Network"))
_SIDS_BY_NAME = {name.lower(): sid for name, sid in WELL_KNOWN.items()}


class Access(NamedTuple):
    """The rule for reading a file or listing a folder, and the rule for passing through a folder to what it holds."""

    reading: str
    passage: str


def rule_of(entries: Iterable[tuple[str, bool]]) -> str:
    """From each SID and whether it is allowed."""
    first: dict[str, bool] = {}
    for sid, allows in entries:
        first.setdefault(sid, allows)
    return " ".join("-+"[allows] + sid for sid, allows in first.items())


def passage_of(entries: Iterable[tuple[str, bool]]) -> str:
    """As `rule_of`. Passing shows nothing by itself, so a folder that is open to all needs no mapping."""
    before: list[tuple[str, bool]] = []
    for sid, allows in entries:
        if allows and sid in _HELD_BY_ALL:
            return ANYBODY_PASSES if all(it for _, it in before) else f"{rule_of(before)} {ANYBODY_PASSES}"
        before.append((sid, allows))
    return rule_of(before)


def sid_shown(sid: str) -> str:
    return next((name for name, known in WELL_KNOWN.items() if known == sid), sid)


def sid_named(name: str) -> str:
    """A well-known name's SID; anything else is taken for a SID."""
    return _SIDS_BY_NAME.get(name.lower().rpartition("\\")[2], name.upper())


def mapping_of(lines: Iterable[str]) -> dict[str, list[str]]:
    """From the lines `SID=GROUP` of the setting: the groups that stand for each SID. A SID may have none."""
    mapping: dict[str, list[str]] = {}
    for line in lines:
        name, _, group = line.partition("=")
        mapping.setdefault(sid_named(name), []).extend([group] if group else [])
    return mapping


def unmapped(rule: str, mapping: Mapping[str, Sequence[str]]) -> list[str]:
    """The entries, with their signs, of which it is not known whom they name."""
    entries = (it for it in rule.split() if it[1:] not in mapping and it != ANYBODY_PASSES)
    return [it for it in entries if it[0] == "+" or it[1:] not in _HELD_BY_ALL]


def in_groups(rule: str, mapping: Mapping[str, Sequence[str]]) -> list[tuple[str, bool]]:
    """Each group in turn, and whether it is allowed. Empty if it denies somebody unknown, who might be anybody."""
    if any(entry[0] == "-" for entry in unmapped(rule, mapping)):
        return []
    entries: list[tuple[str, bool]] = []
    for entry in rule.split():
        allows, groups = entry[0] == "+", [ANYBODY] if entry == ANYBODY_PASSES else mapping.get(entry[1:], ())
        if not allows and (entry[1:] in _HELD_BY_ALL or SIGNED_IN in groups):
            break
        entries += [(group, allows) for group in groups]
    return entries
