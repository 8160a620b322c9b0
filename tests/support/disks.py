"""How does a test get a disk that it can fill? Only root on Linux can mount one."""

import contextlib
import subprocess

import pytest


class Disk:
    def __init__(self, path):
        self.path, self._filler = path, path / "filler"

    def fill(self, but_for=0):
        """Leave only so many bytes free."""
        with self._filler.open("ab", buffering=0) as file:
            with contextlib.suppress(OSError):
                while True:
                    file.write(bytes(1 << 16))
            file.truncate(self._filler.stat().st_size - but_for)

    def free(self):
        self._filler.unlink()


@contextlib.contextmanager
def small_disk(path):
    path.mkdir()
    try:
        subprocess.run(
            ["mount", "-t", "tmpfs", "-o", "size=4m,mode=755", "tmpfs", path], check=True, capture_output=True
        )
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("this account cannot mount a disk")
    try:
        yield Disk(path)
    finally:
        subprocess.run(["umount", "--lazy", path], check=True)
