"""What do crawlers fetch from? nginx on loopback, and a relay that makes it seem far away."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.harness import work

_START_SECONDS = 10
_NGINX_CONF = """
{user}
daemon off;
worker_processes 1;
pid nginx.pid;
events {{ worker_connections 1024; }}
http {{
    types {{
        text/html html htm; text/plain txt; text/css css; text/javascript js;
        application/pdf pdf; image/png png; image/svg+xml svg;
    }}
    default_type application/octet-stream;
    log_format short '$status $request_uri';
    access_log access.log short;
    sendfile on;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server {{ listen 127.0.0.1:{port}; root "{root}"; absolute_redirect off; {rules} }}
}}
"""


@dataclass(frozen=True)
class Nginx:
    port: int
    log: Path

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/"

    def take_requests(self) -> list[tuple[int, str]]:
        """The status and path of each request since the last call."""
        lines = self.log.read_text().splitlines()
        self.log.write_text("")
        return [(int(line[:3]), line[4:]) for line in lines]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def listening(command: Sequence[str | Path], port: int) -> Iterator[subprocess.Popen[bytes]]:
    """Run a server for the length of the block, which starts once it takes connections on this loopback port."""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not _accepts(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit(f"{command[0]} did not start listening on port {port}")
                time.sleep(0.02)
            yield process
        finally:
            process.terminate()


def _accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx(root: Path, rules: str = "") -> Iterator[Nginx]:
    """`rules` are further directives for the server."""
    port = free_port()
    with work.scratch() as prefix:
        # Started by root, nginx would otherwise read the site as `nobody`.
        user = "user root;" if os.geteuid() == 0 else ""
        (prefix / "nginx.conf").write_text(_NGINX_CONF.format(user=user, port=port, root=root, rules=rules))
        with listening([work.program("nginx", "nginx"), "-p", prefix, "-c", "nginx.conf", "-e", "error.log"], port):
            yield Nginx(port, prefix / "access.log")


@contextmanager
def delayed(port: int, round_trip_seconds: float) -> Iterator[int]:
    """Another loopback port that leads to this one, with the given round trip."""
    front = free_port()
    relay = Path(__file__).parents[2] / "tests" / "support" / "relay.py"
    with listening([sys.executable, "-P", relay, str(front), str(port), str(round_trip_seconds)], front):
        yield front
