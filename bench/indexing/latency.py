"""How near does a crawl come to what a 50 ms round trip allows 16 connections, and how near does Scrapy?"""

import socket
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from bench.harness import servers, work
from bench.harness.measure import measure
from bench.harness.report import duration, table
from bench.indexing.crawl import scrapy_command
from bench.inputs import sites

_ROUND_TRIP_SECONDS = 0.05
_CONNECTIONS = 16
_TARGET = 0.9


def _real_round_trip_seconds(port: int) -> float:
    """The relay's timers run a little late, so ask it: bare sockets, as many as the crawl's, sending HEAD requests."""

    def one_connection(number: int) -> float:
        time.sleep(number * _ROUND_TRIP_SECONDS / _CONNECTIONS)
        times = []
        with socket.create_connection(("127.0.0.1", port)) as connection:
            for _ in range(21):
                started = time.perf_counter()
                connection.sendall(b"HEAD / HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
                connection.recv(65536)
                times.append(time.perf_counter() - started)
        return statistics.median(times)

    with ThreadPoolExecutor(_CONNECTIONS) as threads:
        return statistics.mean(threads.map(one_connection, range(_CONNECTIONS)))


def run() -> None:
    for site in sites.chosen("openjdk"):
        site.warm()
        rows = []
        with (
            servers.nginx(site.folder) as server,
            servers.delayed(server.port, _ROUND_TRIP_SECONDS) as port,
            work.scratch() as scratch,
        ):
            url, index = f"http://127.0.0.1:{port}/", scratch / "index"
            round_trip = _real_round_trip_seconds(port)
            server.take_requests()
            for program in ("Scova", *filter(work.wanted, ("Scrapy",))):
                ours = [work.SCOVA, "crawl", "--index", index, "--connections", str(_CONNECTIONS), url]
                measured = measure(ours if program == "Scova" else scrapy_command(url, _CONNECTIONS), fresh=[index])
                # Distinct URLs, so that asking twice earns nothing. The wall time includes start-up and indexing.
                urls = len({path for _, path in server.take_requests() if "scova-probe" not in path})
                floor = urls * round_trip / _CONNECTIONS
                share = floor / measured.seconds
                has_target = (program, site.name) == ("Scova", "openjdk")
                verdict = f" (target {_TARGET:.0%}: {'met' if share >= _TARGET else 'MISSED'})" * has_target
                nominal = f"{share * _ROUND_TRIP_SECONDS / round_trip:.1%}"
                times = [duration(floor), duration(measured.seconds)]
                rows.append([program, f"{urls:,}", *times, f"{share:.1%}{verdict}", nominal])
        table(
            f"Crawl {site.name} at a measured round trip of {round_trip * 1000:.1f} ms, {_CONNECTIONS} connections",
            ["Program", "URLs", "Least possible", "Wall", "Share of the possible speed", "Of that at exactly 50 ms"],
            rows,
        )
