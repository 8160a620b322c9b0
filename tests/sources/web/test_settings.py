"""How are typed sources, flags and scova.toml understood?"""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scova.errors import SourceError, UsageError
from scova.sources.settings.hosts import host_matcher
from scova.sources.settings.source import Source, resolve, resolve_all
from scova.store.privacy.patterns import Patterns

SITE = "https://docs.example.org/"


@pytest.mark.parametrize(
    ("typed", "location", "kind"),
    [
        (" HTTPS://Docs.Example.org:443/a b#c ", SITE + "a%20b", "web"),
        ("docs.example.org", SITE, "web"),
        ("localhost:8000/docs/", "http://localhost:8000/docs/", "web"),
        ("https://anna:pw@docs.example.org", SITE, "web"),
        ("ftps://Files.example.org/pub", "ftps://files.example.org/pub/", "ftp"),
    ],
)
def test_typed_urls(typed, location, kind):
    source = resolve(typed, {})
    assert (source.location, source.kind, source.private) == (location, kind, "anna" in typed)
    assert "pw" not in repr(source)


def test_local_path_wins_over_a_host_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path.resolve() / "docs.example.org").mkdir()
    assert resolve("docs.example.org", {}) == resolve(folder.as_uri(), {}) == Source(str(folder), "folder")
    assert resolve(folder, {"base_url": "file:///srv/docs"}).base_url == "file:///srv/docs/"
    for missing in ("manual", "./old.site", "listing.txt"):
        with pytest.raises(SourceError, match="no folder or file"):
            resolve(missing, {})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"exlude": "/a"}, "no setting 'exlude'; did you mean exclude"),
        ({"depth": -1}, "depth must be a whole number"),
        ({"rate": "fast"}, "rate must be a number"),
        ({"private": "no"}, "true or false"),
        ({"hosts": "example.org/docs"}, "hosts must be"),
        ({"hosts": "*"}, "hosts must be"),
        ({"encoding": "klingon"}, "encoding must be"),
        ({"ca_file": "nowhere.pem"}, "file that exists"),
        ({"drop": "div >"}, "selector"),
        ({"base_url": SITE}, "is for folders"),
        ({"login": "hunter2"}, "USER:PASSWORD"),
        ({"headers": "X-A: hunter2\r\nX-B: 1"}, "headers must be"),
        ({"proxy": "socks5://a:hunter2@b"}, "proxy must be"),
    ],
)
def test_wrong_setting_is_refused_by_name(settings, message):
    with pytest.raises(UsageError, match=message) as error:
        resolve(SITE, settings)
    assert "hunter2" not in str(error.value)


def test_settings_are_remembered_replaced_and_cleared():
    first = resolve(SITE, {"depth": 3, "exclude": ["/a"], "rate": 2, "cookie": "a=b", "force": True})
    second = resolve(SITE, {"depth": "none", "exclude": "", "cookie": ""}, [Source.from_json(first.to_json())])
    assert second == Source(SITE, "web", rate=2, private=True)


TOML = f"""rate = 5
[[source]]
location = "{SITE}"
exclude = ["/drafts/"]
max_body_bytes = "1MB"
[[source]]
location = "manuale"
rate = 1
"""


@pytest.mark.parametrize(
    "saved",
    [TOML, "\ufeff" + TOML.replace("\n", " \r\n\r\n  "), "# Fonti\n" + TOML.replace("max_body_b", "Max-Body-B")],
)
def test_settings_file_lies_between_what_is_remembered_and_the_flags(tmp_path, saved):
    (folder := tmp_path.resolve() / "città di Udine" / "manuale").mkdir(parents=True)
    (path := folder.parent / "scova.toml").write_bytes(saved.encode())
    remembered = [Source(SITE, "web", depth=1, private=True), Source("https://other.example.org/", "web")]
    assert resolve_all([], {"config": path, "connections": 2}, remembered) == [
        Source(SITE, "web", private=True, exclude=("/drafts/",), rate=5, max_body_bytes=1 << 20, connections=2),
        Source("https://other.example.org/", "web", connections=2),
        Source(str(folder), "folder", rate=1, connections=2),
    ]


def test_source_of_the_file_that_is_missing_does_not_stop_another(tmp_path):
    (path := tmp_path / "scova.toml").write_text(TOML)
    assert [source.exclude for source in resolve_all([SITE], {"config": path})] == [("/drafts/",)]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (b"My sources\nrate = 1", "not valid TOML.*line 1"),
        ("rate = 1".encode("utf-16"), "not UTF-8"),
        (b"[[sources]]", "did you mean source"),
        (b"[[source]]\ndepth = 1", "needs a line such as location"),
        (b"[[source]]\nlocation = 'a.org'\ndeph = 1", "no setting 'deph'"),
        (b"cookie = 'a=b'", "cannot be a default"),
    ],
)
def test_faulty_settings_file_names_the_cause(tmp_path, saved, message):
    (path := tmp_path / "scova.toml").write_bytes(saved)
    with pytest.raises(UsageError, match=f"scova.toml.*{message}"):
        resolve_all([], {"config": path})


@pytest.mark.parametrize(
    ("pattern", "matched", "unmatched"),
    [
        ("/drafts/", "drafts/a", "old/drafts/a"),
        ("drafts/", "old/drafts/a", "drafts"),
        ("*.zip", "a/b.zip?v=2", "a.zip.html"),
        ("?print=", "a?print=1", "a/print=1"),
        ("/città/", "citt%C3%A0/a", "citta/a"),
        (SITE + "v*/api$", "v2/api", "v2/api/a"),
    ],
)
def test_patterns(pattern, matched, unmatched):
    assert Patterns(exclude=[pattern]).excludes(SITE + matched)
    assert not Patterns(exclude=[pattern]).excludes(SITE + unmatched)


@given(st.text("ab*?[", max_size=6), st.text("ab?[/", max_size=8))
def test_pattern_agrees_with_matching_letter_by_letter(pattern, path):
    def starts(pattern, text):
        if pattern.startswith("*"):
            return any(starts(pattern[1:], text[skip:]) for skip in range(len(text) + 1))
        return not pattern or (text[:1] == pattern[0] and starts(pattern[1:], text[1:]))

    assert Patterns(exclude=["/" + pattern]).excludes(SITE + path) == starts(pattern, path)


def test_host_wildcard_covers_subdomains_and_nothing_that_only_looks_like_one():
    covers = host_matcher(["*.example.org"])
    hosts = ["example.org", "a.b.example.org", "badexample.org", "example.org.evil.test", "a.example.org:8080"]
    assert list(filter(covers, hosts)) == hosts[:2]
