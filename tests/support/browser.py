"""How does a test drive headless Chromium?"""

import shutil
from contextlib import contextmanager
from importlib.resources import files

from playwright.sync_api import expect, sync_playwright
from support.site import system_program

# The browser must talk to nothing but the test's own servers.
_QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
)
_NAMES = ("chromium", "chromium-browser", "google-chrome")


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, _NAMES)), None) or system_program(_NAMES[0])
    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        yield browser
        browser.close()


def serious_findings(page, within=":root"):
    """What axe-core rates serious or critical on the page as it is now, or in the parts that a selector names."""
    if not page.evaluate("'axe' in window"):
        page.evaluate((files("axe_playwright_python") / "axe.min.js").read_text("utf-8"))
    run = "(within) => axe.run(within, {preload: false, resultTypes: ['violations']}).then((it) => it.violations)"
    violations = page.evaluate(run, within)
    serious = [it for it in violations if it["impact"] in ("serious", "critical")]
    return [(it["id"], [node["html"] for node in it["nodes"]]) for it in serious]
