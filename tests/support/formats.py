"""How does a test get an index that an earlier release wrote?"""

import zipfile
from pathlib import Path

from support.http import links

import scova

BUSY_PORT = 22611


def unpacked(sample, folder):
    with zipfile.ZipFile(Path(__file__).parents[1] / "formats" / f"{sample}.zip") as archive:
        archive.extractall(folder)
    return scova.Index(folder)


def publish_staff_site(server):
    """The private site of the sample `1-busy`."""
    server.page("/staff/", "<title>Staff</title><p>Salaries are confidential." + links("plan.md", "leave"))
    server.page("/staff/leave", "<title>Leave</title><p>Holidays are generous.")
    server.file("/staff/plan.md", "---\ndraft: true\n---\n# Plan\n\nA merger is planned.", "text/markdown")
