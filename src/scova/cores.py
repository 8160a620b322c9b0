"""How many cores may this process use?"""

import os
from functools import cache

# Inside a container this is the container's own limit, as `--cpus` sets it.
_CPU_LIMIT = "/sys/fs/cgroup/cpu.max"


def usable_cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, quota_cores() or allowed)


@cache
def quota_cores(path: str = _CPU_LIMIT) -> int | None:
    """The cores' worth of time that a control group gives, rounded up. None if there is no limit."""
    try:
        with open(path, encoding="ascii") as file:
            quota, period = file.read().split()
    except OSError:
        return None
    return None if quota == "max" else -(-int(quota) // int(period))
