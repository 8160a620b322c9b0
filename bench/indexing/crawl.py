"""How fast is a site crawled and indexed from nginx on loopback, beside wget and Scrapy, which only fetch it?"""

from pathlib import Path

from bench.harness import servers, work
from bench.harness.indexers import DRIVERS
from bench.harness.measure import measure
from bench.harness.report import duration, mebibytes, ratio, table
from bench.inputs import sites

_TARGETS = {("openjdk", "wget"): 1, ("openjdk", "Scrapy"): 3}
_SCRAPY_CONNECTIONS = 16
_WGET_MET_AN_ERROR_PAGE = 8


def scrapy_command(url: str, connections: int = _SCRAPY_CONNECTIONS) -> list[str | Path]:
    return [work.python_peer("scrapy==2.20.0"), DRIVERS / "scrapy_crawl.py", url, str(connections)]


def _command(program: str, url: str, output: Path) -> list[str | Path]:
    if program == "wget":
        return [work.program("wget", "wget"), "-q", "-r", "-l", "inf", "--no-proxy", "-P", output, url]
    return scrapy_command(url) if program == "Scrapy" else [work.SCOVA, "crawl", "--index", output, url]


def run() -> None:
    for site in sites.chosen("openjdk", "postgresql", "python", "rust"):
        site.warm()
        runs, fetched = {}, {}
        with servers.nginx(site.folder) as server, work.scratch() as scratch:
            for program in ("Scova", *filter(work.wanted, ("wget", "Scrapy"))):
                output = scratch / program
                exit_codes = (0, _WGET_MET_AN_ERROR_PAGE) if program == "wget" else (0,)
                runs[program] = measure(_command(program, server.url, output), fresh=[output], exit_codes=exit_codes)
                requests = server.take_requests()
                fetched[program] = len({path for status, path in requests if status == 200 and path.endswith(".html")})
        table(
            f"Crawl the {site.name} site from nginx on loopback",
            ["Program", "Pages fetched", "Wall", "CPU", "Peak memory", "Time / Scova's"],
            (
                [
                    program,
                    f"{fetched[program]:,}",
                    duration(measured.seconds),
                    duration(measured.cpu_seconds),
                    mebibytes(measured.peak_bytes),
                    ratio(measured.seconds, runs["Scova"].seconds, _TARGETS.get((site.name, program))),
                ]
                for program, measured in runs.items()
            ),
        )
