"""Which sites made by JavaScript do we measure on? The PostgreSQL manual as Markdown, under docsify and under React."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import turbohtml

from bench.harness import work
from bench.harness.indexers import DRIVERS
from bench.inputs import sites

# Both sites put a page's own text here.
CONTENT = "article"

_PACKAGES = (
    "docsify@4.13.1", "esbuild@0.28.2", "react@19.3.1", "react-dom@19.3.1", "react-router@7.18.8",
    "react-markdown@10.1.1", "remark-gfm@4.0.1",
)  # fmt: skip
_DOCSIFY = """<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>Manual</title>
<link rel="stylesheet" href="vue.css"></head><body><div id="app"></div>
<script>window.$docsify = {name: "Manual", loadSidebar: true}</script><script src="docsify.min.js"></script>"""
_REACT = """<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>Manual</title>
<link rel="stylesheet" href="/vue.css"><script type="module" src="/app.js"></script></head>
<body><noscript>You need to enable JavaScript to run this app.</noscript><div id="root"></div>"""


def script_site(framework: str, page_count: int) -> Path:
    """The folder of the "docsify" or the "React" site. The latter needs its index.html served for every route."""
    root = work.folder("script-sites") / f"{framework}-{page_count}"
    if (root / "index.html").exists():
        return root
    root.mkdir(exist_ok=True)
    modules, titles = work.npm_packages(*_PACKAGES), _write_markdown(root, page_count)
    # The theme would fetch a font from the internet.
    (root / "vue.css").write_text(
        re.sub(r"@import url\(.*?\);", "", (modules / "docsify/lib/themes/vue.css").read_text())
    )
    if framework == "docsify":
        shutil.copy(modules / "docsify/lib/docsify.min.js", root)
        (root / "_sidebar.md").write_text("".join(f"- [{title}]({name}.md)\n" for name, title in titles.items()))
    else:
        (root / "contents.json").write_text(json.dumps(list(titles.items())))
        source = shutil.copy(DRIVERS / "react_manual.jsx", modules.parent)
        options = ["--bundle", "--minify", "--jsx=automatic", "--format=esm", "--log-level=error"]
        subprocess.run([modules / ".bin/esbuild", source, *options, f"--outfile={root / 'app.js'}"], check=True)
    (root / "index.html").write_text(_DOCSIFY if framework == "docsify" else _REACT)
    return root


def _write_markdown(root: Path, page_count: int) -> dict[str, str]:
    """Pages from all over the manual, and a home page. Gives the titles of the former, by name."""
    pages = [page for page in sites.SITES["postgresql"].pages() if page.stem not in ("index", "bookindex")]
    titles = {}
    for page in (pages[at * len(pages) // (page_count - 1)] for at in range(page_count - 1)):
        tree = turbohtml.parse(page.read_bytes())
        for bar in tree.select(".navheader, .navfooter, img, object"):
            bar.decompose()
        for link in tree.select("a"):
            link.unwrap()
        name = page.stem.replace(".", "-")
        titles[name] = " ".join(tree.select_one("title").text.split())
        (root / f"{name}.md").write_text(tree.select_one("body").to_markdown())
    (root / "README.md").write_text("# PostgreSQL 15\n\nPages from the manual of the PostgreSQL database system.\n")
    return titles
