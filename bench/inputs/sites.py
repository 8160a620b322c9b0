"""Which real sites do we measure on? They link to outside hosts, which no benchmark may follow."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import turbohtml

from bench.harness import work


@dataclass(frozen=True)
class Site:
    name: str
    package: str
    under_share: str

    @cached_property
    def folder(self) -> Path:
        """Fetched on first use."""
        return (work.debian_package(self.package) / "usr" / "share" / self.under_share).resolve()

    def pages(self) -> list[Path]:
        return sorted(path for path in self.folder.rglob("*.html") if path.is_file())

    def document(self, page: Path) -> dict[str, str]:
        """A page's path as its id, its title and its text, for peers that do not read HTML."""
        tree = turbohtml.parse(page.read_bytes())
        for unseen in tree.select("script, style"):
            unseen.decompose()
        title, main = tree.select_one("title"), tree.select_one("main, [role=main]") or tree.select_one("body") or tree
        return {
            "id": page.relative_to(self.folder).as_posix(),
            "title": title.text if title else "",
            "text": " ".join(" ".join(main.strings).split()),
        }

    def warm(self) -> None:
        """Read every page once, so that the first program timed does not pay for the disk."""
        for path in self.pages():
            path.read_bytes()


SITES = {
    site.name: site
    for site in (
        Site("openjdk", "openjdk-17-doc", "doc/openjdk-17-jre-headless/api"),
        Site("postgresql", "postgresql-doc-15", "doc/postgresql-doc-15/html"),
        Site("python", "python3.11-doc", "doc/python3.11/html"),
        Site("rust", "rust-doc", "doc/rust-doc/html"),
        Site("libreoffice-zh", "libreoffice-help-zh-cn", "libreoffice/help/zh-CN"),
        Site("libreoffice-it", "libreoffice-help-it", "libreoffice/help/it"),
        Site("apache", "apache2-doc", "doc/apache2-doc/manual"),
        Site("debian-ja", "debian-reference-ja", "debian-reference"),
        Site("maint-guide", "maint-guide", "doc/maint-guide/html"),
        Site("sqlite", "sqlite3-doc", "doc/sqlite3"),
        Site("linux", "linux-doc-6.1", "doc/linux-doc-6.1/html"),
        Site("cppreference", "cppreference-doc-en-html", "cppreference/doc/html/en"),
        Site("gimp-zh", "gimp-help-zh-cn", "gimp/2.0/help/zh_CN"),
        Site("apache-en", "apache2-doc", "doc/apache2-doc/manual/en"),
        Site("django", "python-django-doc", "doc/python-django-doc/html"),
        Site("gnucash", "gnucash-docs", "doc/gnucash-docs/gnucash-guide-en"),
        Site("gimp-it", "gimp-help-it", "gimp/2.0/help/it"),
        Site("handbook-de", "debian-handbook", "doc/debian-handbook/html/de-DE"),
        Site("install-zh", "installation-guide-amd64", "doc/installation-guide-amd64/zh_CN"),
        Site("libreoffice-en", "libreoffice-help-en-us", "libreoffice/help/en-US"),
        Site("homebank", "homebank-data", "doc/homebank-data/help"),
        Site("lilypond", "lilypond-doc-html", "doc/lilypond/html/Documentation/notation"),
        Site("hugin", "hugin-data", "hugin/xrc/data/help_en_EN"),
        Site("git", "git-doc", "doc/git-doc"),
        Site("postfix", "postfix-doc", "doc/postfix/html"),
        Site("octave", "octave-doc", "doc/octave/octave.html"),
    )
}


def chosen(*default: str) -> list[Site]:
    """The sites named with `--site`, else the benchmark's own."""
    return [SITES[name] for name in work.OPTIONS.sites or default]
