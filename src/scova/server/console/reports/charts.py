"""How is a number for each day drawn as bars?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Bar:
    day: date
    value: int | None
    percent: float  # of the chart's height


@dataclass(frozen=True)
class Chart:
    top: int
    bars: list[Bar]


def bar_chart(days: Sequence[date], values: Sequence[int | None]) -> Chart:
    """The scale ends at a round, even number, and any value above 0 gets a visible bar."""
    highest = max(10, *(value or 0 for value in values))
    power = 10 ** int(math.log10(highest))
    top = next(step * power for step in (1, 2, 4, 6, 8, 10) if step * power >= highest)
    percents = (max(round(100 * value / top, 1), 1.5) if value else 0 for value in values)
    return Chart(top, [Bar(*bar) for bar in zip(days, values, percents, strict=True)])
