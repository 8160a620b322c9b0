"""How are figures shown? As Markdown tables, ready for the docs."""

from collections.abc import Iterable, Sequence


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    print(f"\n### {title}\n")
    for row in cells:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) + " |", flush=True)


def ratio(peer: float, ours: float, target: float | None = None) -> str:
    """How many times less Scova takes (time, memory, bytes) than the peer, and whether that meets the target."""
    times = peer / ours
    if target is None:
        return f"{times:.2f}x"
    return f"{times:.2f}x (target {target:g}x: {'met' if times >= target else 'MISSED'})"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def mebibytes(size_bytes: float) -> str:
    return f"{size_bytes / 2**20:,.0f} MiB"


def percentile(values: Sequence[float], percent: float) -> float:
    return sorted(values)[min(len(values) - 1, int(len(values) * percent / 100))]
