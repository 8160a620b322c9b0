"""Xapian as a resident server of bare result pages. Usage: xapian_server.py DATABASE PORT

One process for each core keeps the database open, and they share the port. It needs Debian's python3-aiohttp.
"""

import os
import signal
import sys
from html import escape

from aiohttp import web
from xapian_engine import Engine


async def results(request):
    matches = engine.top_ten(request.query["q"])
    hits = [
        f'<h3><a href="{escape(url)}">{escape(title)}</a></h3><p>{snippet}'
        for url, title, snippet in engine.hits(matches)
    ]
    page = f"<!doctype html><p>{matches.get_matches_estimated()} matches{''.join(hits)}"
    return web.Response(text=page, content_type="text/html")


children = []
for _ in range(len(os.sched_getaffinity(0)) - 1):
    if not (child := os.fork()):
        children = []
        break
    children.append(child)
engine = Engine(sys.argv[1])
app = web.Application()
app.router.add_get("/", results)
web.run_app(app, host="127.0.0.1", port=int(sys.argv[2]), reuse_port=True, access_log=None, print=None)
for child in children:
    os.kill(child, signal.SIGTERM)
