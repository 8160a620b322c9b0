"""How does a test get a running `scova serve`, and talk to it?"""

import http.client
import json
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from email.message import Message
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from support.manual import ROOT
from support.site import scova_command

EXAMPLE_SITE = ROOT / "examples" / "site"


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Message
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)


class Served:
    """`with Served(index_folder) as server: server.get("/api/search", q="tea").json`"""

    def __init__(self, index, *arguments, **options):
        self.index = Path(index)
        self._errors = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        port = () if "--port" in arguments else ("--port", 0)
        command = scova_command("serve", "--index", index, "--workers", 2, *port, *arguments)
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=self._errors, text=True, **options)
        first_line = self.process.stdout.readline()
        assert "http://" in first_line, self.stderr
        self.url = first_line.split()[-1]
        self.port = urlsplit(self.url).port
        self._session = {}

    def __enter__(self):
        return self

    def __exit__(self, *error):
        with self.process, self._errors:
            self.process.terminate()
            self.process.wait()
            assert "Traceback" not in self.stderr, self.stderr

    @property
    def stderr(self):
        self._errors.seek(0)
        return self._errors.read().decode()

    @property
    def secret(self):
        return (self.index / "console-secret").read_text().strip()

    @property
    def bearer(self):
        return {"Authorization": f"Bearer {self.secret}"}

    def request(self, method, target, headers=None, body=None):
        return request(self.port, method, target, headers, body)

    def get(self, path, /, headers=None, **parameters):
        return self.request("GET", f"{path}?{urlencode(parameters)}" if parameters else path, headers)

    def post_form(self, path, /, headers=None, **fields):
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.request("POST", path, kind | (headers or {}), urlencode(fields))

    def search(self, query, headers=None, **parameters):
        reply = self.get("/api/search", headers, q=query, **parameters)
        assert reply.status == 200, reply.text
        return reply.json

    def sign_in(self):
        """The headers and the form token of a new session."""
        cookie = {"Cookie": self.post_form("/console/login", secret=self.secret).headers["Set-Cookie"].split(";")[0]}
        return cookie, re.search(r'name="token" value="([^"]+)"', self.get("/console/sources", cookie).text)[1]

    def console(self, page, /, **parameters):
        self._session = self._session or self.sign_in()
        return self.get(f"/console/{page}", self._session[0], **parameters)

    def submit(self, page, /, **fields):
        self._session = self._session or self.sign_in()
        return self.post_form(f"/console/{page}", self._session[0], token=self._session[1], **fields)

    def wait_for_jobs(self):
        wait_until(lambda: "scova_jobs_active 0" in self.get("/metrics", self.bearer).text)


def request(port, method, target, headers=None, body=None, sender="127.0.0.1"):
    """Sends the target as it is, and follows no redirect."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60, source_address=(sender, 0))
    try:
        connection.request(method, target, body, headers or {})
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())
    finally:
        connection.close()


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return outcome
