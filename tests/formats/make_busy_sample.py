"""How was `1-busy.zip` made? By this script, with the release that wrote format 1 on PYTHONPATH.

It holds what `1.zip` does not: a login, documents, a folder, an interrupted crawl and the console's records.
"""

import sys
import tempfile
import zipfile
from datetime import date, datetime, time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.formats import BUSY_PORT, publish_staff_site
from support.http import Server

import scova
from scova.server.jobs import schedules
from scova.server.records import database, link_reports, statistics

with tempfile.TemporaryDirectory(prefix="sample") as scratch, Server(port=BUSY_PORT) as server:
    index, share = scova.Index(Path(scratch, "index")), Path(scratch, "share")
    share.mkdir()
    (share / "rota.html").write_text("<title>Rota</title><p>The kettle is descaled on Mondays.")
    (share / "memo.md").write_text("# Memo\n\nThe samovar is polished on Fridays.")
    index.crawl(share, base_url="https://share.test/", exclude=["/old/*"])
    publish_staff_site(server)
    index.crawl(server.url("/staff/"), login="ann:swordfish")
    server.page("/shop/", "<title>Shop</title><p>Teapots. <a href=slow>More</a>")
    index.crawl(server.url("/shop/"), stop=server.hang_at("/shop/slow"))

    now = datetime(2030, 1, 1, 10)
    database.write_settings(index.folder, name="Leaf search", keep_days=3650)
    statistics.store_searches(index.folder, {"oolong": (3, 0)}, date(2030, 1, 1))
    schedules.set_schedule(index.folder, server.url("/staff/"), 24, time(3, 15), now)
    link_reports.store_report(index.folder, server.url("/staff/"), link_reports.LinkReport(now, [{"url": "gone"}]))
    with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(index.folder.rglob("*")):
            archive.write(path, path.relative_to(index.folder))
