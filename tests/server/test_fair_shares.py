"""What do other visitors get while one address sends slow queries, and what does a query that is too slow get?"""

import os
import select
import socket
import sys
from contextlib import ExitStack
from urllib.parse import quote

import pytest
from support.served import Served, request

import scova

SLOW = " OR ".join(f"{'div/' * (2 + number % 6)}a:the{number % 50}" for number in range(300))


@pytest.fixture(scope="module")
def nested(tmp_path_factory):
    root = tmp_path_factory.mktemp("nested")
    (root / "site").mkdir()
    links = "".join(f"<div><div><div><a>the{number % 50} kettle</a></div></div></div>" for number in range(1000))
    for number in range(60):
        (root / "site" / f"{number}.html").write_text(f"<title>Page {number}</title>{'<div>' * 5}{number} {links}")
    with scova.Index(root / "index") as index:
        index.crawl(root / "site", keep="body")
    return root / "index"


@pytest.mark.skipif(sys.platform != "linux", reason="it sends from several loopback addresses")
@pytest.mark.parametrize(
    ("route", "greedy", "other"),
    [
        ("/api/search", ["127.0.0.2"] * 12, "127.0.0.3"),
        ("/", [f"2001:db8::{number + 1}" for number in range(12)], "2001:db8:0:1::1"),
    ],
)
def test_another_visitor_is_answered_while_one_address_waits_for_slow_queries(nested, route, greedy, other):
    def sent_from(address):
        """An IPv6 visitor comes through a proxy on this machine."""
        return ("127.0.0.1", address) if ":" in address else (address, "")

    with Served(nested, "--workers", 3, "--query-seconds", 3600) as server, ExitStack() as stack:
        slow = []
        for sender, forwarded in map(sent_from, greedy):
            slow.append(stack.enter_context(socket.create_connection(("127.0.0.1", server.port), None, (sender, 0))))
            head = f"GET {route}?q={quote(SLOW)} HTTP/1.1\r\nHost: localhost\r\nX-Forwarded-For: {forwarded}\r\n\r\n"
            slow[-1].sendall(head.encode())
        server.get("/theme.css")  # by now those have been read
        sender, forwarded = sent_from(other)
        for target in ("/api/search?q=page", "/api/complete?q=ket", "/?q=page", "/help", "/health"):
            assert request(server.port, "GET", target, {"X-Forwarded-For": forwarded}, sender=sender).status == 200
        answered, _, _ = select.select(slow, [], [], 0)
        assert len(answered) < len(slow) / 2


def test_the_servers_time_limit_replaces_the_searchs_own(nested, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import scova.search.time_limit as it; it.set_query_seconds(-1.0)")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    with Served(nested, "--query-seconds", 60, env=environment) as server:
        assert server.get("/api/search", q="div/a:the1 OR kettle").status == 200


def test_a_query_that_runs_out_of_time_is_told_to_retry(nested, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import scova.search.retrievers.words.lookup as it; it.query_seconds = lambda: -1.0"
    )
    with Served(nested, env=os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}) as server:
        for route in ("/", "/api/search"):
            reply = server.get(route, q="div/a:the1 OR kettle")
            assert reply.status == 503 and int(reply.headers["Retry-After"]) and "took more than" in reply.text
            assert server.get(route, q="kettle after:never").status == 400
