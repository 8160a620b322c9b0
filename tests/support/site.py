"""A folder of pages with an index beside it, and the `scova` command."""

import os
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

import scova

BASE_URL = "https://site.test/"


class Site:
    """`site.page("/tea.html", "<p>green tea")`, then `paths(site.crawl().search("tea")) == ["/tea.html"]`."""

    def __init__(self, parent):
        self.root = parent / "site"
        self.root.mkdir()
        self.index = scova.Index(parent / "index")

    def page(self, path, content):
        """Write a file. A path with no extension gets `.html`."""
        file = self.root / path.lstrip("/")
        file = file if file.suffix else file.with_suffix(".html")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def crawl(self, **settings):
        self.index.crawl(self.root, **{"base_url": BASE_URL} | settings)
        return self.index

    def run(self, command, *arguments, **options):
        """Run a command, such as "search" or "words add", on this site's index."""
        return run_scova(*command.split(), "--index", self.index.folder, *arguments, **options)


def paths(results):
    return [urlsplit(hit.url).path for hit in results.hits]


def scova_command(*arguments):
    return [sys.executable, "-m", "scova", *map(str, arguments)]


def run_scova(*arguments, **options):
    """The finished process, with its output as text. `options` go to `subprocess.run`."""
    return subprocess.run(scova_command(*arguments), capture_output=True, encoding="utf-8", timeout=120, **options)


def system_program(name):
    """Its path. Without it a test is skipped, except in CI."""
    path = shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"]))
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path
