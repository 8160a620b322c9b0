"""The college on Debian's MediaWiki, with SQLite."""

import secrets
import subprocess
from pathlib import Path
from urllib.parse import quote
from xml.sax.saxutils import escape

from bench.college.posts import picture, posts
from bench.college.recording import PORT, ROOT, record
from bench.harness import servers, work

_PROGRAM = Path("/usr/share/mediawiki")
_SETTINGS = """
$wgPingback = false; $wgUseInstantCommons = false; $wgEnableEmail = false; $wgJobRunRate = 0;
$wgUsePathInfo = true; $wgArticlePath = '/index.php/$1'; $wgEnableUploads = true;
$wgUploadDirectory = __DIR__ . '/site/images'; $wgCacheDirectory = __DIR__ . '/cache';
wfLoadExtension('SyntaxHighlight_GeSHi');
"""


def _page(title: str, day: str, author: str, text: str) -> str:
    return (
        f"<page><title>{escape(title)}</title><ns>0</ns><revision><timestamp>{day}T10:00:00Z</timestamp>"
        f"<contributor><username>{author}</username></contributor><text>{escape(text)}</text></revision></page>"
    )


def build(saved: Path) -> None:
    php = work.program("php", "php-cli php-sqlite3")
    if not _PROGRAM.exists():
        raise SystemExit("MediaWiki is not installed; on Debian, run: apt-get install mediawiki")
    with work.scratch() as scratch:
        root, settings = scratch / "site", scratch / "LocalSettings.php"
        (root / "images").mkdir(parents=True)
        (root / "index.php").write_text(
            f"<?php define('MW_CONFIG_FILE', '{settings}'); require '{_PROGRAM}/index.php';"
        )

        def maintain(script: str, *arguments: str | Path, given: str = "") -> None:
            command = [php, _PROGRAM / "maintenance" / script, *arguments]
            subprocess.run(command, input=given, text=True, check=True, stdout=subprocess.DEVNULL)

        places = [f"--dbpath={scratch}/data", f"--confpath={scratch}", f"--server={ROOT[:-1]}", "--scriptpath="]
        maintain("install.php", "--dbtype=sqlite", *places, f"--pass={secrets.token_hex()}", "Campus Wiki", "Admin")
        settings.write_text(settings.read_text() + _SETTINGS)
        (scratch / "Tower.png").write_bytes(picture())
        maintain("importImages.php", "--conf", settings, scratch)
        pages = [_page(post.title, post.day, post.author, post.wikitext()) for post in posts()]
        categories = sorted({name for post in posts() for name in (post.category, *post.tags)})
        pages += [_page(f"Category:{name}", "2021-01-04", "Admin", f"Pages on {name}.") for name in categories]
        dump = f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{"".join(pages)}</mediawiki>'
        maintain("importDump.php", "--conf", settings, given=dump.replace("<ns>0</ns>", ""))
        maintain("edit.php", "--conf", settings, "Main Page", given="".join(f"* [[{it.title}]]\n" for it in posts()))
        maintain("runJobs.php", "--conf", settings)
        with servers.listening([php, "-q", "-S", f"127.0.0.1:{PORT}", "-t", root], PORT):
            urls = [f"{ROOT}index.php/{quote(post.title.replace(' ', '_'))}" for post in posts()]
            record(saved / "mediawiki", posts(), urls, skip=r"\?|Special:|/resources/")
