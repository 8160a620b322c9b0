"""What does Prometheus read about this server?"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_BUCKET_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10)

Sample = tuple[Mapping[str, object], float]


class RequestMetrics:
    """Labels are route patterns, never text from a request, so their number is bounded."""

    def __init__(self) -> None:
        self._requests: Counter[tuple[str, int]] = Counter()
        self._buckets: defaultdict[str, list[int]] = defaultdict(lambda: [0] * (len(_BUCKET_SECONDS) + 1))
        self._seconds: defaultdict[str, float] = defaultdict(float)

    def observe(self, route: str, status: int, seconds: float) -> None:
        self._requests[route, status] += 1
        self._buckets[route][bisect_left(_BUCKET_SECONDS, seconds)] += 1
        self._seconds[route] += seconds

    def lines(self) -> Iterator[str]:
        counts = [({"route": route, "status": status}, count) for (route, status), count in self._requests.items()]
        yield from family("scova_requests_total", "counter", "Requests answered.", counts)
        yield from family("scova_request_seconds", "histogram", "Time taken to answer a request.", [])
        for route, buckets in self._buckets.items():
            for bound, count in zip((*_BUCKET_SECONDS, "+Inf"), accumulate(buckets), strict=True):
                yield _line("scova_request_seconds_bucket", {"route": route, "le": bound}, count)
            yield _line("scova_request_seconds_sum", {"route": route}, self._seconds[route])
            yield _line("scova_request_seconds_count", {"route": route}, sum(buckets))


def family(name: str, kind: str, description: str, samples: Iterable[Sample]) -> Iterator[str]:
    yield f"# HELP {name} {description}\n# TYPE {name} {kind}\n"
    for labels, value in samples:
        yield _line(name, labels, value)


def _line(name: str, labels: Mapping[str, object], value: float) -> str:
    escapes = {ord("\\"): r"\\", ord('"'): r"\"", ord("\n"): r"\n"}
    pairs = ",".join(f'{label}="{str(text).translate(escapes)}"' for label, text in labels.items())
    return f"{name}{{{pairs}}} {value}\n" if pairs else f"{name} {value}\n"
