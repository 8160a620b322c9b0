"""Make the sample index of today's format: `python tests/formats/make_sample.py tests/formats/N.zip`.

Run it when a format is released, and add that to RELEASED_FORMATS. The samples of released formats never change.
"""

import sys
import tempfile
import zipfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.http import Server

import scova
from scova.store.lists.pins import add_pin
from scova.store.lists.synonyms import Synonyms, add_synonyms

PORT = 48211
PAGE = """<html lang={0}><title>{1} | Leaf</title><nav><a href=/>Home</a> <a href=green>Menu</a></nav>
<main><h1>{1}</h1><section id=more><h2>More</h2><p>{2}</section></main>"""
LISTING = "./pub:\n-rw-r--r-- 1 ftp ftp 975 Nov 12  2002 使用必读.txt\n"

with tempfile.TemporaryDirectory(prefix="sample") as scratch, Server(port=PORT) as server:
    index = scova.Index(Path(scratch, "index"))
    names = [f"lot{number}" for number in range(6)]
    links = " ".join(f"<a href={name}>{name}</a>" for name in ["zh", "missing", *names])
    server.page("/", PAGE.format("en", "Welcome", f"Our leaves: {links}"))
    server.page("/green", PAGE.format("en", "Sencha", "Green tea is steamed."))
    server.page("/zh", PAGE.format("zh", "绿茶", "印度尼西亚也产绿茶。"))
    for name in names:
        server.page(f"/{name}", PAGE.format("en", name, f"The black tea of {name} is rolled."))
    index.crawl(server.url())
    index.remove(server.url("/lot5"))
    Path(scratch, "ls.txt").write_bytes(LISTING.encode("gbk"))
    index.crawl(Path(scratch, "ls.txt"), base_url="ftp://files.test/", encoding="gbk", private=True)
    index.words.add("也产")
    add_synonyms(index.folder, [Synonyms(("matcha", "sencha"), False)])
    add_pin(index.folder, "offer", server.url("/lot1"))
    with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(index.folder.rglob("*")):
            archive.write(path, path.relative_to(index.folder))
