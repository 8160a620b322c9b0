"""Does a folder publish only what its permissions and its web server would give to a visitor?"""

import os
import struct
import sys

import pytest
from support.htaccess import CASES
from support.site import BASE_URL, paths

import scova

needs_modes = pytest.mark.skipif(os.name == "nt", reason="needs Unix permissions")
LOGIN = "AuthType Basic\nAuthName Staff\nAuthUserFile /srv/users\nRequire valid-user\n"


def fill(site, *names):
    """Each file has `tea` in its text and in its name."""
    for name in names:
        site.page(name, f"<p>tea in {name}")
    for path in (site.root, *site.root.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)


def htaccess(site, folder, rules):
    (file := site.root / folder.lstrip("/") / ".htaccess").write_bytes(rules.encode())
    return file


def shown(site, **settings):
    """What is found after a crawl, which may raise an alarm."""
    try:
        site.index.crawl(site.root, **{"base_url": BASE_URL} | settings)
    except scova.CrawlError as error:
        assert "closed" in str(error)
    return sorted(path for path in paths(site.index.search("tea", limit=100)) if not path.endswith("/"))


def log(site):
    return {entry.url.removeprefix(BASE_URL): entry.reason for entry in site.index.log()}


@needs_modes
def test_a_change_of_mode_alone_closes_and_opens_text_and_names(site):
    everything = ["/payroll/tea.html", "/payroll/tea.zip", "/tea-own.txt", "/tea-own.zip", "/tea.html"]
    fill(site, *everything)
    assert shown(site) == everything
    modes = {"payroll": (0o700, 0o755), "tea-own.txt": (0o600, 0o644), "tea-own.zip": (0o640, 0o644)}
    for name, (closed, _) in modes.items():
        (site.root / name).chmod(closed)
    assert shown(site) == ["/tea.html"]
    assert not site.index.search("payroll").hits
    assert log(site) == {name[1:]: "forbidden" for name in everything[:-1]}
    assert any("mode 0600" in entry.detail for entry in site.index.log())
    for name, (_, opened) in modes.items():
        (site.root / name).chmod(opened)
    assert shown(site) == everything


@needs_modes
@pytest.mark.parametrize(
    ("top", "folder", "file", "is_shown"),
    [
        (0o700, 0o700, 0o600, True),
        (0o750, 0o750, 0o640, True),
        (0o705, 0o705, 0o604, True),
        (0o711, 0o711, 0o644, True),
        (0o711, 0o711, 0o600, False),
        (0o750, 0o750, 0o600, False),
        (0o755, 0o755, 0o604, False),
        (0o755, 0o750, 0o644, False),
        (0o755, 0o711, 0o644, False),
        (0o700, 0o700, 0o200, False),
    ],
    ids=lambda value: f"{value:o}",
)
def test_a_file_must_be_as_open_as_the_top_folder(site, top, folder, file, is_shown):
    fill(site, "/a/tea.html", "/tea.txt")
    for name, mode in (("a/tea.html", file), ("a", folder), ("", top)):
        (site.root / name).chmod(mode)
    assert ("/a/tea.html" in shown(site)) == is_shown


@pytest.mark.skipif(os.name == "nt" or os.getuid(), reason="only root may give a file to any group")
def test_a_file_of_another_group_is_closed_to_the_group_of_the_top_folder(site):
    fill(site, "/tea-ours.html", "/tea-theirs.html", "/tea-shared.html")
    site.root.chmod(0o750)
    for name, group, mode in (("ours", site.root.stat().st_gid, 0o640), ("theirs", 77, 0o640), ("shared", 77, 0o644)):
        os.chown(site.root / f"tea-{name}.html", -1, group)
        (site.root / f"tea-{name}.html").chmod(mode)
    assert shown(site) == ["/tea-ours.html", "/tea-shared.html"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's access control lists")
def test_an_access_control_list_counts_though_the_mode_looks_open(site):
    fill(site, "/tea.html", "/tea-denied.html")
    entries = [(0x01, 6, -1), (0x02, 0, 77), (0x04, 4, -1), (0x10, 4, -1), (0x20, 4, -1)]  # setfacl -m u:77:-
    access_list = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(site.root / "tea-denied.html", "system.posix_acl_access", access_list)
    except OSError:
        pytest.skip("this file system has no access control lists")
    assert shown(site) == ["/tea.html"]


@needs_modes
def test_a_link_does_not_open_what_is_closed(site):
    fill(site, "/tea.html", "/own/tea.html", "/own/deep/tea.html", "/tea-own.html")
    (site.root / "own").chmod(0o700)
    (site.root / "tea-own.html").chmod(0o600)
    for link, target in (("tea-1.html", "own/tea.html"), ("tea-2.html", "tea-own.html"), ("deep", "own/deep")):
        (site.root / link).symlink_to(target)
    assert shown(site) == ["/tea.html"]


def test_a_change_of_rules_alone_closes_and_opens_text_and_names(site):
    everything = ["/old/tea.html", "/old/tea.zip", "/staff/tea.html", "/staff/tea.zip", "/tea.html"]
    fill(site, *everything)
    assert shown(site) == everything
    rules = [site.page("/robots.txt", "User-agent: *\nDisallow: /old/"), htaccess(site, "/staff", LOGIN)]
    assert shown(site) == ["/tea.html"]
    assert log(site) == {name[1:]: "robots" if "old" in name else "forbidden" for name in everything[:-1]}
    for file in rules:
        file.unlink()
    assert shown(site) == everything


@pytest.mark.parametrize(("base_url", "count"), [(BASE_URL, 1), (BASE_URL + "docs/", 2), (None, 3)])
def test_rules_count_only_where_a_server_would_use_them(site, base_url, count):
    fill(site, "/old/tea.html", "/staff/tea.html", "/tea.html")
    site.page("/robots.txt", "User-agent: *\nDisallow: /*old/")
    htaccess(site, "/staff", LOGIN)
    assert len(shown(site, base_url=base_url)) == count


def test_rules_above_the_folder_count_as_far_up_as_the_base_url_names_it(site):
    fill(site, "/docs/tea.html", "/docs/tea.sql")
    htaccess(site, "", "<Files *.sql>\nRequire all denied\n</Files>")
    site.index.crawl(site.root / "docs", base_url=BASE_URL + "docs/")
    assert log(site) == {"docs/tea.sql": "forbidden"}


def test_a_private_source_passes_the_login_of_its_top_folder_and_no_other(site):
    fill(site, "/board/tea.html", "/tea.html")
    htaccess(site, "", LOGIN)
    htaccess(site, "/board", "Require group board")
    assert shown(site, private=True) == ["/tea.html"]
    assert shown(site, private=False) == []


def test_the_rules_of_htaccess_files_refuse_what_apache_refuses(site):
    served = []
    for number, (top, inner, open_files) in enumerate(CASES):
        fill(site, *(f"/{number}/{name}" for name in ("tea.html", "tea.sql", "in/tea.html", "in/tea.sql")))
        htaccess(site, f"/{number}", top)
        htaccess(site, f"/{number}/in", inner)
        served += [f"/{number}/{name}" for name in open_files]
    site.index.crawl(site.root, base_url=BASE_URL)
    assert sorted(paths(site.index.search("tea", limit=100))) == sorted(served)
