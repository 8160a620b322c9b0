"""Where do benchmarks keep their downloads, peers and scratch files?"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

# The command under test, from the environment that runs the benchmark.
SCOVA = str(Path(sys.executable).with_name("scova"))


@dataclass
class Options:
    sites: list[str] = field(default_factory=list)
    skipped_peers: list[str] = field(default_factory=list)
    repeat: int = 1
    sets: list[str] = field(default_factory=list)
    held_out: bool = False
    meaning: bool = False
    model: str | None = None
    keep: Path | None = None
    released_pages: int | None = None


OPTIONS = Options()


def wanted(peer: str) -> bool:
    return peer.lower() not in OPTIONS.skipped_peers


def folder(*parts: str) -> Path:
    """A folder that is kept from one run to the next."""
    path = (
        Path(os.environ.get("SCOVA_BENCH_DIR") or Path(__file__).parent.with_name("work")).absolute().joinpath(*parts)
    )
    path.mkdir(parents=True, exist_ok=True)
    return path


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty folder on the work folder's disk, removed afterwards."""
    with tempfile.TemporaryDirectory(dir=folder("scratch")) as path:
        yield Path(path)


def debian_package(name: str) -> Path:
    """The root of a Debian package, unpacked but not installed."""
    root = folder("debian") / name
    if not root.exists():
        print(f"fetching {name}", file=sys.stderr)
        with scratch() as download:
            subprocess.run([program("apt-get", "apt"), "download", "-qq", name], cwd=download, check=True)
            subprocess.run(["dpkg", "-x", next(download.glob("*.deb")), download / "root"], check=True)
            (download / "root").rename(root)
    return root


def python_peer(requirement: str, command: str = "python") -> Path:
    """A command of a peer from PyPI. Peers share a virtual environment that Scova is not in."""
    environment = folder("peers")
    python = environment / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    installed = environment / f"installed {requirement}"
    if not installed.exists():
        print(f"installing {requirement}", file=sys.stderr)
        subprocess.run([python, "-m", "pip", "install", "--quiet", requirement], check=True)
        installed.touch()
    return environment / "bin" / command


def npm_packages(*requirements: str) -> Path:
    """A node_modules folder that holds these packages, each given as NAME@VERSION."""
    project = folder("npm")
    if missing := [it for it in requirements if not (project / f"installed {it}").exists()]:
        print(f"installing {', '.join(missing)}", file=sys.stderr)
        quiet = ["--silent", "--no-audit", "--no-fund", "--ignore-scripts"]
        subprocess.run([program("npm", "npm"), "install", *quiet, "--prefix", project, *missing], check=True)
        for requirement in missing:
            (project / f"installed {requirement}").touch()
    return project / "node_modules"


def program(name: str, package: str) -> str:
    """The path of a system program; the run ends if it is missing."""
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if path is None:
        raise SystemExit(f"{name} is not installed; on Debian, run: apt-get install {package}")
    return path


def size_bytes(path: Path) -> int:
    """The size of all files under a folder, counting hard links once."""
    files = (file.stat() for file in path.rglob("*") if file.is_file())
    return sum({status.st_ino: status.st_size for status in files}.values())
