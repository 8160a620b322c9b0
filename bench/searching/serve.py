"""How many result pages a second does `scova serve` give, beside Xapian as Omega's CGI and as a resident server?"""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote_plus, urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from bench.harness import work
from bench.harness.indexers import DRIVERS, build_index, index_folder
from bench.harness.measure import MemoryWatch, measure
from bench.harness.report import duration, mebibytes, ratio, table
from bench.harness.servers import free_port, listening
from bench.inputs import sites
from bench.inputs.queries import varied_queries
from bench.inputs.sites import Site

_QUERIES = 1000
_CONNECTIONS = 16
_WARM_SECONDS, _LOAD_SECONDS, _MAX_REFRESH_SECONDS = 2, 8, 120
_TARGETS = {"openjdk": 5}
_OMEGA = Path("/usr/lib/cgi-bin/omega/omega")
_MARKER = "zqrefreshed"

_LIGHTTPD_CONF = """
server.modules = ("mod_setenv", "mod_cgi")
server.bind = "127.0.0.1"
server.port = {port}
server.document-root = "{root}"
server.errorlog = "{scratch}/error.log"
cgi.assign = ("/omega" => "")
setenv.add-environment = ("OMEGA_CONFIG_FILE" => "{scratch}/omega.conf")
"""
# The least that a result page can hold, to show how much of Omega's time goes to its stock template.
_BARE_TEMPLATE = """$httpheader{Content-Type,text/html; charset=utf-8}<!doctype html><p>$msize matches
$hitlist{<h3><a href="$html{$field{url}}">$html{$field{caption}}</a></h3><p>$snippet{$field{sample}}}
"""
_WRK_SCRIPT = """
local requests, turn = {}, 0
function init(arguments)
  for path in io.lines(arguments[1]) do requests[#requests + 1] = wrk.format("GET", path) end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
function done(summary, latency)
  local e = summary.errors
  print(summary.requests, summary.duration, e.connect + e.read + e.write + e.status + e.timeout,
        latency:percentile(50), latency:percentile(99), summary.bytes)
end
"""

_browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())


@dataclass(frozen=True)
class Load:
    requests: int
    seconds: float
    failures: int
    median_seconds: float
    worst_percent_seconds: float
    bytes: int

    @property
    def per_second(self) -> float:
        return self.requests / self.seconds


def run() -> None:
    for site in sites.chosen("openjdk"):
        queries = [quote_plus(query) for _, query in varied_queries(site, _QUERIES)]
        with work.scratch() as scratch:
            loads = _omega_loads(site, queries, scratch) if work.wanted("Omega") else {}
            if work.wanted("Xapian"):
                loads["Xapian, resident, bare pages"] = _resident_load(site, queries, scratch)
            with _scova(site, scratch) as (url, pid):
                pages = [f"/?q={query}" for query in queries]
                with MemoryWatch(pid) as memory:
                    _load(url, pages, "<mark>", scratch, seconds=_WARM_SECONDS)
                ours = loads["Scova, result pages"] = _load(url, pages, "<mark>", scratch)
                loads["Scova, JSON"] = _load(url, [f"/api/search?q={it}" for it in queries], '"snippet"', scratch)
                loads["Scova, result pages during a refresh"], seconds, count = _refresh_under_load(url, pages, scratch)
        table(
            f"Serving the {site.name} site: wrk, {_CONNECTIONS} connections, {len(queries)} queries in turn",
            ["Program", "A second", "Median", "99th", "Failed", "Mean size", "Scova's pages / this"],
            (_row(name, load, ours, _TARGETS.get(site.name)) for name, load in loads.items()),
        )
        print(f"\nUnder that load, a refresh published {count} changed pages in {duration(seconds)}.")
        print(f"Memory while searching, with the mapped index counted in each process: {mebibytes(memory.peak_bytes)}.")


def _row(name: str, load: Load, ours: Load, target: float | None) -> list[object]:
    times = [duration(load.median_seconds), duration(load.worst_percent_seconds)]
    gain = ratio(ours.per_second, load.per_second, target if "stock" in name else None) if "Scova" not in name else ""
    return [name, f"{load.per_second:,.0f}", *times, load.failures, f"{load.bytes / load.requests / 1000:.1f} kB", gain]


def _database(site: Site) -> Path:
    if not index_folder("Xapian", site).exists():
        build_index("Xapian", site, repeat=1)
    return index_folder("Xapian", site)


def _resident_load(site: Site, queries: list[str], scratch: Path) -> Load:
    port, paths = free_port(), [f"/?q={query}" for query in queries]
    with listening(["/usr/bin/python3", DRIVERS / "xapian_server.py", _database(site), str(port)], port):
        _load(f"http://127.0.0.1:{port}", paths, ".html", scratch, seconds=_WARM_SECONDS)
        return _load(f"http://127.0.0.1:{port}", paths, ".html", scratch)


def _omega_loads(site: Site, queries: list[str], scratch: Path) -> dict[str, Load]:
    database, port = _database(site), free_port()
    templates = Path(shutil.copytree("/usr/share/xapian-omega/templates", scratch / "templates"))
    (templates / "bare").write_text(_BARE_TEMPLATE)
    (scratch / "omega.conf").write_text(
        f"database_dir {database.parent}\ntemplate_dir {templates}\nlog_dir {scratch}\n"
    )
    (scratch / "lighttpd.conf").write_text(_LIGHTTPD_CONF.format(port=port, root=_OMEGA.parent, scratch=scratch))
    loads = {}
    with listening([work.program("lighttpd", "lighttpd"), "-D", "-f", scratch / "lighttpd.conf"], port):
        for name, template in (("stock", "query"), ("bare", "bare")):
            paths = [f"/omega?DB={database.name}&FMT={template}&P={query}" for query in queries]
            _load(f"http://127.0.0.1:{port}", paths, ".html", scratch, seconds=1)
            loads[f"Omega, {name} template"] = _load(f"http://127.0.0.1:{port}", paths, ".html", scratch)
    return loads


@contextmanager
def _scova(site: Site, scratch: Path) -> Iterator[tuple[str, int]]:
    """It serves a copy of the site, so that pages can be changed."""
    port, copy = free_port(), shutil.copytree(site.folder, scratch / "site", symlinks=True)
    measure([work.SCOVA, "crawl", "--index", scratch / "index", copy], repeat=1)
    with listening([work.SCOVA, "serve", "--index", scratch / "index", "--port", str(port)], port) as process:
        yield f"http://127.0.0.1:{port}", process.pid


def _refresh_under_load(url: str, paths: list[str], scratch: Path) -> tuple[Load, float, int]:
    """Change one page in a hundred and press the console's button. Gives the load, the wait and the pages found."""
    for page in sorted((scratch / "site").rglob("*.html"))[::100]:
        page.write_bytes(re.sub(rb"(?i)</title>", f" {_MARKER}</title>".encode(), page.read_bytes(), count=1))
    secret = os.environ.get("SCOVA_CONSOLE_SECRET") or (scratch / "index" / "console-secret").read_text()
    token = re.findall(r'name="token" value="([^"]+)"', _fetch(f"{url}/console/login", secret=secret))[0]
    with _wrk(url, paths, scratch, _MAX_REFRESH_SECONDS) as wrk:
        time.sleep(1)
        started = time.monotonic()
        _fetch(f"{url}/console/refresh", token=token)
        while not (count := json.loads(_fetch(f"{url}/api/search?q={_MARKER}+in:all"))["total"]):
            if wrk.poll() is not None:
                raise SystemExit(f"the refresh published nothing in {_MAX_REFRESH_SECONDS} s")
            time.sleep(0.1)
        seconds = time.monotonic() - started
        time.sleep(2)  # the first searches of the new snapshot count too
        wrk.send_signal(signal.SIGINT)
        return _outcome(wrk), seconds, count


def _load(url: str, paths: list[str], sign_of_hits: str, scratch: Path, seconds: int = _LOAD_SECONDS) -> Load:
    if sum(sign_of_hits in _fetch(url + path) for path in paths[:20]) < 15:
        raise SystemExit(f"{url}{paths[0]} and the queries after it give no hits")
    with _wrk(url, paths, scratch, seconds) as wrk:
        return _outcome(wrk)


def _wrk(url: str, paths: list[str], scratch: Path, seconds: int) -> subprocess.Popen[str]:
    (scratch / "paths").write_text("\n".join(paths))
    (scratch / "wrk.lua").write_text(_WRK_SCRIPT)
    options = ["-t1", f"-c{_CONNECTIONS}", f"-d{seconds}s", "--timeout", "30s", "-s", scratch / "wrk.lua"]
    command = [work.program("wrk", "wrk"), *options, url, "--", scratch / "paths"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def _outcome(wrk: subprocess.Popen[str]) -> Load:
    requests, microseconds, failures, median, worst, size = map(float, wrk.communicate()[0].splitlines()[-1].split())
    return Load(int(requests), microseconds / 1e6, int(failures), median / 1e6, worst / 1e6, int(size))


def _fetch(url: str, **form: str) -> str:
    with _browser.open(url, urlencode(form).encode() if form else None) as response:
        return response.read().decode(errors="replace")
