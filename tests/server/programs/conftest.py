"""One server over a site that tests may change, a part of it for staff, and two folders."""

import json
from types import SimpleNamespace

import pytest
from support.http import Server, links
from support.served import Served

import scova

CHAPTERS = "".join(f"<h2 id=c{at}>Chapter {at}</h2><p>{f'Leaves of batch b{at} are dried. ' * 200}" for at in range(8))


@pytest.fixture(scope="package")
def campus(tmp_path_factory):
    root = tmp_path_factory.mktemp("campus")
    local, built = root / "hush-hush", root / "built"
    for folder in (local, built, local / "board"):
        folder.mkdir()
    (local / "città 1.html").write_text("<title>Urns</title><p>A samovar. <a href=other.html>More</a>", "utf-8")
    (local / "board" / "minutes.html").write_text("<title>Minutes</title><p>The board met")
    (built / "index.html").write_text("<title>Manual</title><p>First edition")
    with Server() as site:
        paths = ["/www/long", "/www/staff/pay", *(f"/www/news/{number}" for number in range(12))]
        site.page("/www/", f"<title>Campus</title><p>Welcome {links(*paths)}")
        site.page("/www/long", f"<title>Handbook</title><h1>Handbook</h1>{CHAPTERS}")
        site.page("/www/staff/", f"<title>Staff</title><p>For colleagues {links('pay')}")
        site.page("/www/staff/pay", "<title>Salaries</title><p>The xylophonist gets a bonus")
        for number in range(12):
            site.page(f"/www/news/{number}", f"<title>News {number}</title><p>Green tea story s{number}")
        index = scova.Index(root / "index")
        index.crawl(site.url("/www/"), exclude=["/www/drafts/*"], name="Campus")
        index.crawl(site.url("/www/staff/"), local / "board", groups=["staff"])
        index.crawl(local)
        index.crawl(built, base_url="https://docs.example.org/")
        keys = {
            "staff": index.keys.add("staff", groups=["staff"]),
            "editor": index.keys.add("editor", role="editor"),
            "staff-editor": index.keys.add("staff-editor", groups=["staff"], role="editor"),
        }
        with Served(index.folder, "--rate-limit", 1) as server:

            def headers(key):
                return {"Authorization": f"Bearer {keys[key]}"} if key else {}

            def refresh(key="editor", **body):
                return server.request("POST", "/api/refresh", headers(key), json.dumps(body))

            yield SimpleNamespace(
                site=site,
                index=index,
                server=server,
                local=local,
                built=built,
                keys=keys,
                headers=headers,
                refresh=refresh,
            )
