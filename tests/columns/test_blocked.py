"""Does a compressed column give its rows back, in whatever order its blocks are wanted?"""

from dataclasses import replace

import numpy as np
import pytest

from scova.columns.blocked import Blocked


@pytest.mark.parametrize("count", [0, 1, 4096, 50_001])
@pytest.mark.parametrize(
    ("dtype", "options"),
    [("u1", {}), ("u2", {}), ("i4", {"as_steps": True}), ("u4", {"unit": 86400}), ("i8", {}), ("i8", {"unit": 7})],
)
def test_rows_come_back(count, dtype, options):
    chance, limits = np.random.default_rng(count), np.iinfo(dtype)
    values = chance.integers(limits.min // 2, limits.max, count, dtype, endpoint=True)
    stored = Blocked.of(values, **options)
    for _ in range(10 if count else 0):
        rows, column = chance.integers(count, size=chance.choice([1, 3, count])), replace(stored)
        start, stop = sorted(chance.integers(count + 1, size=2).tolist())
        assert replace(stored).item(int(rows[0])) == values[rows[0]]
        assert np.array_equal(column.take(rows), values[rows])
        assert np.array_equal(column.between(start, stop), values[start:stop])
    assert np.array_equal(stored.whole(), values)
