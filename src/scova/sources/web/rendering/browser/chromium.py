"""Which Chromium is started, and how is it kept off the network and from outliving the crawl?"""

import asyncio
import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from typing import Self

from scova.sources.web.rendering.browser.devtools import DevTools, DevToolsError
from scova.sources.web.rendering.browser.orders import NoBrowser

BROWSER_VARIABLE = "SCOVA_BROWSER"
MAX_PROCESS_BYTES = 1 << 30

_START_SECONDS, _STOP_SECONDS, _WATCH_SECONDS = 60, 2, 0.25
# The headless shells take half the time and memory of a whole browser.
_NAMES = (
    "chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser", "google-chrome",
    "google-chrome-stable", "microsoft-edge", "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)  # fmt: skip
# What is not answered over the pipe goes to a proxy, and no name resolves: not even that proxy's, or a plain address.
_NO_NETWORK = (
    "--proxy-server=http://nowhere.invalid:9", "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-quic", "--no-pings",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)  # fmt: skip
_QUIET = (
    "--headless", "--no-first-run", "--no-default-browser-check", "--no-startup-window", "--disable-default-apps",
    "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-extensions",
    "--disable-breakpad", "--password-store=basic", "--use-mock-keychain", "--mute-audio", "--log-level=2",
)  # fmt: skip
_LEAN = (
    "--disable-gpu", "--disable-dev-shm-usage", "--disable-remote-fonts", "--blink-settings=imagesEnabled=false",
    "--disable-background-timer-throttling", "--disable-renderer-backgrounding", "--disable-ipc-flooding-protection",
    "--disable-features=BackForwardCache,MediaRouter,DialMediaRouteProvider,OptimizationHints,Translate,"
    "RenderDocument,ProactivelySwapBrowsingInstance,SpareRendererForSitePerProcess,PaintHolding",
    "--in-process-gpu", "--disable-software-rasterizer", "--enable-features=NetworkServiceInProcess2",
    # A page is gone before optimised code could repay its making.
    "--js-flags=--no-maglev --no-turbofan --max-old-space-size=512",
)  # fmt: skip
# Chromium wants its pipes as files 3 and 4, and ends when they close. Its folder then goes, even after a kill.
_SCRIPT = 'folder=$1; shift; "$@" 3<&0 4>&1 </dev/null >&2; /bin/rm -rf -- "$folder"'


def find_chromium() -> str:
    """Raises NoBrowser, with the commands for all that is missing."""
    if sys.platform == "win32":
        raise NoBrowser("Scova cannot drive one on Windows, so run it under WSL")
    named = os.environ.get(BROWSER_VARIABLE)
    path = next(filter(None, map(shutil.which, [named] if named else _NAMES)), None)
    if named and not path:
        raise NoBrowser(f"{BROWSER_VARIABLE} names {named}, which is no program; correct it")
    if path and find_spec("psutil"):
        return path
    steps = 'run `pip install ".[browser]"` in a clone of Scova'
    if not path:
        steps += f", and install Chromium (`apt install chromium-headless-shell`) or name one in {BROWSER_VARIABLE}"
    raise NoBrowser(steps)


class Chromium:
    """One running browser. `start` makes one, and `stop` must end it."""

    def __init__(self, path: str) -> None:
        self._folder = tempfile.mkdtemp(prefix="scova-browser-")
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        flags = [*_NO_NETWORK, *_QUIET, *_LEAN, "--remote-debugging-pipe", f"--user-data-dir={self._folder}"]
        if os.geteuid() == 0:  # It refuses to start otherwise.
            flags += ["--no-sandbox", "--no-zygote"]
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _SCRIPT, "sh", self._folder, path, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | {"XDG_CONFIG_HOME": self._folder, "TMPDIR": self._folder},
            process_group=0,  # Ctrl-C reaches only the crawl, which then stops it.
        )
        self.devtools, self._is_killed = DevTools(), False
        self._watch = asyncio.create_task(self._watch_memory())

    @classmethod
    async def start(cls, path: str) -> Self:
        self, loop = cls(path), asyncio.get_running_loop()
        try:
            self.devtools.calls, _ = await loop.connect_write_pipe(asyncio.Protocol, self._process.stdin)
            await loop.connect_read_pipe(lambda: self.devtools, self._process.stdout)
            await asyncio.wait_for(self.devtools.call(None, "Browser.getVersion"), _START_SECONDS)
        except BaseException as error:
            complaint = self._complaint()
            await self.stop()
            if isinstance(error, DevToolsError | TimeoutError):
                raise NoBrowser(f"{path} did not start: {complaint}") from None
            raise
        return self

    @property
    def is_running(self) -> bool:
        return not (self._is_killed or self.devtools.ended.is_set())

    def kill(self) -> None:
        self._is_killed = True
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)

    async def stop(self) -> None:
        self._watch.cancel()
        try:
            self.devtools.send(None, "Browser.close")
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self.devtools.ended.wait(), _STOP_SECONDS)
        finally:
            self.kill()
            self._process.wait()
            self.devtools.calls.close()
            self._log.close()
            shutil.rmtree(self._folder, ignore_errors=True)

    def _complaint(self) -> str:
        self._log.seek(0)
        said = self._log.read(64 << 10).decode(errors="replace")
        if "sandbox" in said.lower():
            return "it has no sandbox here; install chromium-sandbox, or allow user namespaces"
        lines = said.strip().splitlines() or ["it gave no reason"]
        return next((line for line in lines if "FATAL" in line), lines[-1])[:300]

    async def _watch_memory(self) -> None:
        """Kill a process that grows too large. Each tab has one of its own, so that ends only the page at fault."""
        import psutil

        while not self.devtools.ended.is_set():
            await asyncio.sleep(_WATCH_SECONDS)
            with contextlib.suppress(psutil.Error, DevToolsError):
                for listed in (await self.devtools.call(None, "SystemInfo.getProcessInfo"))["processInfo"]:
                    if listed["id"] and (process := psutil.Process(listed["id"])).memory_info().rss > MAX_PROCESS_BYTES:
                        process.kill()
