"""How does a test drive Debian's Firefox? Playwright needs a patched build, so this speaks Firefox's own Marionette."""

import json
import socket
import subprocess
from contextlib import contextmanager

from support.served import wait_until
from support.site import system_program

ENTER, ESCAPE, DOWN, TAB, CONTROL = "\ue007", "\ue00c", "\ue015", "\ue004", "\ue009"
# The browser must talk to nothing but the test's own servers, whose addresses need no look-up.
_PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
}
# `all(css)` looks in the page and in the widget's shadow trees.
_PRELUDE = """
const roots = [document, ...[...document.querySelectorAll("scova-search")].map((it) => it.shadowRoot)];
const all = (css) => roots.flatMap((root) => [...root.querySelectorAll(css)]).filter((it) => it.checkVisibility());
"""


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._read()  # its greeting
        self.send("WebDriver:NewSession")

    def _read(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def send(self, command, /, **parameters):
        message = json.dumps([0, 1, command, parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._read()
        assert not error, error
        return result

    def goto(self, url):
        self.send("WebDriver:Navigate", url=url)

    def evaluate(self, expression):
        """None if the page is left meanwhile."""
        return self.send("WebDriver:ExecuteScript", script=f"{_PRELUDE} return {expression}", args=[])["value"]

    def wait_for(self, expression):
        return wait_until(lambda: self.evaluate(expression), 30)

    def find(self, css, text=""):
        """Waits for a visible element that has the text."""
        return self.wait_for(f"all({json.dumps(css)}).find((it) => it.textContent.includes({json.dumps(text)}))")

    def click(self, css, text=""):
        self.send("WebDriver:ElementClick", id=next(iter(self.find(css, text).values())))

    def press(self, keys, held=""):
        events = [("keyDown", key) for key in held]
        events += [(kind, key) for key in keys for kind in ("keyDown", "keyUp")] + [("keyUp", key) for key in held]
        actions = [{"type": kind, "value": key} for kind, key in events]
        self.send("WebDriver:PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])


@contextmanager
def firefox(profile):
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in _PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [system_program("firefox-esr"), "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            announced = profile / "MarionetteActivePort"
            port = int(wait_until(lambda: announced.exists() and announced.read_text()))
            with socket.create_connection(("127.0.0.1", port), 120) as link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
