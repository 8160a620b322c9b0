"""How long does a command take, and how much memory do all its processes hold at once?"""

import resource
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from bench.harness import work

_SAMPLE_SECONDS = 0.025
# Finding descendants reads the whole process table, so it is done less often.
_SAMPLES_PER_SEARCH = 8


@dataclass(frozen=True)
class Measured:
    """`peak_bytes` sums resident sizes, so a library that several processes share counts once for each."""

    seconds: float
    cpu_seconds: float
    peak_bytes: int
    stdout: str


def measure(
    command: Sequence[str | Path],
    *,
    fresh: Sequence[Path] = (),
    exit_codes: Collection[int] = (0,),
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
    repeat: int | None = None,
) -> Measured:
    """The median of `repeat` runs (default: `--repeat`). The `fresh` folders are removed before each."""
    runs = []
    for _ in range(repeat or work.OPTIONS.repeat):
        for path in fresh:
            shutil.rmtree(path, ignore_errors=True)
        runs.append(_measure_once(command, exit_codes, cwd, env, stdin))
    return sorted(runs, key=lambda measured: measured.seconds)[len(runs) // 2]


def _measure_once(
    command: Sequence[str | Path],
    exit_codes: Collection[int],
    cwd: Path | None,
    env: Mapping[str, str] | None,
    stdin: str,
) -> Measured:
    with tempfile.TemporaryFile() as typed, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        typed.write(stdin.encode())
        typed.seek(0)
        cpu_before = _children_cpu_seconds()
        started = time.perf_counter()
        process = subprocess.Popen(command, stdin=typed, stdout=out, stderr=errors, cwd=cwd, env=env)
        with MemoryWatch(process.pid) as memory:
            code = process.wait()
            seconds = time.perf_counter() - started
        if code not in exit_codes:
            errors.seek(0)
            reason = errors.read()[-2000:].decode(errors="replace")
            raise SystemExit(f"{' '.join(map(str, command))} ended with {code}:\n{reason}")
        out.seek(0)
        stdout = out.read().decode(errors="replace")
    return Measured(seconds, _children_cpu_seconds() - cpu_before, memory.peak_bytes, stdout)


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class MemoryWatch:
    """Samples a process and its descendants for as long as the `with` block lasts."""

    def __init__(self, pid: int) -> None:
        self.peak_bytes = 0
        self._root = psutil.Process(pid)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._sample, daemon=True)

    def __enter__(self) -> "MemoryWatch":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def _sample(self) -> None:
        family = [self._root]
        while True:
            with suppress(psutil.Error):
                family = [self._root, *self._root.children(recursive=True)]
            for _ in range(_SAMPLES_PER_SEARCH):
                self.peak_bytes = max(self.peak_bytes, sum(map(_resident_bytes, family)))
                if self._stop.wait(_SAMPLE_SECONDS):
                    return


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0
