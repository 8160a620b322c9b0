"""Are keys made, listed and revoked, and stored so that reading the index gives none away?"""

import json
import os

import pytest
from support.site import run_scova

import scova


def test_the_command_prints_just_the_key_and_stores_only_its_hash(tmp_path):
    made = run_scova("keys", "add", "help desk", "--groups", "it, staff", "--role", "Viewer", "--index", tmp_path)
    (key,) = made.stdout.splitlines()
    assert made.returncode == 0 and len(key) > 40 and " " not in key
    assert not any(key[-20:].encode() in path.read_bytes() for path in tmp_path.iterdir())
    assert os.name != "posix" or (tmp_path / "keys.json").stat().st_mode & 0o077 == 0
    assert run_scova("keys", "list", "--index", tmp_path).stdout.startswith("help desk\tviewer\tit,staff\t20")
    (listed,) = json.loads(run_scova("keys", "list", "--json", "--index", tmp_path).stdout)
    assert set(listed) == {"name", "role", "groups", "created"}
    assert run_scova("keys", "remove", "help desk", "--index", tmp_path).returncode == 0
    again = run_scova("keys", "remove", "help desk", "--index", tmp_path)
    assert again.returncode == 2 and "no key named 'help desk'" in again.stderr


def test_a_key_searches_unless_it_is_given_more(tmp_path):
    keys = scova.Index(tmp_path).keys
    assert keys.add("one") != keys.add("two", groups=["cn=hr,dc=example", "a,b"], role="editor")
    assert [(it.name, it.role, it.groups) for it in keys.list()] == [
        ("one", "search", ()),
        ("two", "editor", ("cn=hr,dc=example", "a", "b")),
    ]


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("bot", {}, "already"),
        (" ", {}, "empty"),
        ("a\x1b[2J", {}, "control character"),
        ("new", {"role": "anyone"}, "no role 'anyone'"),
        ("new", {"groups": ["a\nb"]}, "groups"),
    ],
)
def test_a_bad_key_is_refused_and_changes_nothing(tmp_path, name, settings, cause):
    keys = scova.Index(tmp_path).keys
    keys.add("bot")
    with pytest.raises(scova.UsageError, match=cause):
        keys.add(name, **settings)
    assert [it.name for it in keys.list()] == ["bot"]


def test_an_edited_file_with_an_unknown_role_is_called_damaged(tmp_path):
    keys = scova.Index(tmp_path).keys
    keys.add("bot")
    (tmp_path / "keys.json").write_text((tmp_path / "keys.json").read_text().replace('"search"', '"root"'))
    with pytest.raises(scova.StorageError, match="damaged"):
        keys.list()
