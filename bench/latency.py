"""How near does a crawl come to what a 50 ms round trip allows 16 connections, and how near does Scrapy?"""

from bench import servers, sites, work
from bench.crawl import scrapy_command
from bench.measure import measure
from bench.report import duration, table

_ROUND_TRIP_SECONDS = 0.05
_CONNECTIONS = 16
_TARGET = 0.9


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
            for program in ("Scova", *filter(work.wanted, ("Scrapy",))):
                ours = [work.SCOVA, "crawl", "--index", index, "--connections", str(_CONNECTIONS), url]
                measured = measure(ours if program == "Scova" else scrapy_command(url, _CONNECTIONS), fresh=[index])
                # Distinct URLs, so that asking twice earns nothing. The wall time includes start-up and indexing.
                urls = len({path for _, path in server.take_requests() if "scova-probe" not in path})
                floor = urls * _ROUND_TRIP_SECONDS / _CONNECTIONS
                share = floor / measured.seconds
                verdict = f" (target {_TARGET:.0%}: {'met' if share >= _TARGET else 'MISSED'})" * (program == "Scova")
                rows.append(
                    [program, f"{urls:,}", duration(floor), duration(measured.seconds), f"{share:.1%}{verdict}"]
                )
        table(
            f"Crawl {site.name} at a {_ROUND_TRIP_SECONDS * 1000:.0f} ms round trip, {_CONNECTIONS} connections",
            ["Program", "URLs", "Least possible", "Wall", "Share of the possible speed"],
            rows,
        )
