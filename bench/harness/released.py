"""How are this version of Scova and the last released one run side by side?"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.harness import work
from bench.harness.indexers import DRIVERS
from bench.harness.measure import Measured, measure

COMMIT = "60fb005"


@dataclass(frozen=True)
class Version:
    """`source` is a folder that holds its package, if that is not the installed one. Both use the same libraries."""

    name: str
    source: Path | None = None

    def run(self, *arguments: str | Path) -> Measured:
        """The `scova` command, once."""
        return self._python("-m", "scova", *arguments)

    def passes(self, index: Path, queries: Sequence[str], count: int, *warm_up: Path) -> list[list[dict[str, Any]]]:
        """For each pass over the queries, what `drivers/scova_search.py` tells of each."""
        driver = DRIVERS / "scova_search.py"
        return json.loads(self._python(driver, index, str(count), *warm_up, stdin=json.dumps(queries)).stdout)

    def _python(self, *arguments: str | Path, stdin: str = "") -> Measured:
        environment = os.environ | {"PYTHONPATH": str(self.source)} if self.source else None
        return measure([sys.executable, *arguments], env=environment, stdin=stdin, repeat=1)


CURRENT = Version("Scova")


def released() -> Version:
    """Taken from this clone's history on first use."""
    root = work.folder("released") / COMMIT
    if not root.exists():
        with work.scratch() as scratch:
            archive = [
                work.program("git", "git"),
                "archive",
                "--prefix=root/",
                "-o",
                scratch / "src.tar",
                COMMIT,
                "src",
            ]
            if subprocess.run(archive, cwd=Path(__file__).parents[2]).returncode:
                raise SystemExit(f"commit {COMMIT} is not in this clone; run: git fetch --unshallow")
            subprocess.run(["tar", "xf", "src.tar"], cwd=scratch, check=True)
            subprocess.run([sys.executable, "-m", "compileall", "-q", "root"], cwd=scratch, check=True)
            (scratch / "root").rename(root)
    return Version(f"Commit {COMMIT}", root / "src")
