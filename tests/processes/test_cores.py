"""Does a container's limit on CPU time bound the number of workers?"""

import pytest

from scova import cores
from scova.processes.workers import Workers


@pytest.mark.parametrize(
    ("limit", "expected"), [("max 100000\n", None), ("200000 100000\n", 2), ("50000 100000\n", 1), (None, None)]
)
def test_a_quota_is_read_as_whole_cores(tmp_path, limit, expected):
    if limit:
        (tmp_path / "cpu.max").write_text(limit)
    assert cores.quota_cores(str(tmp_path / "cpu.max")) == expected


def test_a_large_host_starts_only_the_workers_that_the_quota_can_run(monkeypatch):
    monkeypatch.setattr(cores.os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(cores, "quota_cores", lambda: 3)
    assert Workers().count == 3
