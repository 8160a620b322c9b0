"""Which shapes of a drawing are shown? The older formats share its nested records, which PowerPoint uses throughout."""

import struct
from collections.abc import Container, Iterator
from typing import NamedTuple

_HEAD = struct.Struct("<HHI")
DRAWING, _GROUP, _SHAPE, _SHAPE_ID, _OPTIONS, _MORE_OPTIONS = 0xF002, 0xF003, 0xF004, 0xF00A, 0xF00B, 0xF122
_SHAPE_FLAGS, _IS_HIDDEN = 0x03BF, 0x0002_0002  # The flag, and the one that says that it is set.


class DrawingRecord(NamedTuple):
    kind: int
    instance: int
    data: memoryview

    @classmethod
    def at(cls, data: memoryview, at: int) -> "DrawingRecord":
        version, kind, size = _HEAD.unpack_from(data, at)
        return cls(kind, version >> 4, data[at + _HEAD.size : at + _HEAD.size + size])

    @property
    def size(self) -> int:
        return _HEAD.size + len(self.data)

    def children(self) -> Iterator["DrawingRecord"]:
        at = 0
        while at + _HEAD.size <= len(self.data):
            yield (child := DrawingRecord.at(self.data, at))
            at += child.size

    def child(self, *path: int) -> "DrawingRecord | None":
        found = next((child for child in self.children() if child.kind == path[0]), None)
        return found.child(*path[1:]) if found and path[1:] else found


def shape_id(shape: DrawingRecord) -> int:
    found = shape.child(_SHAPE_ID)
    return int.from_bytes(found.data[:4], "little") if found else 0


def shapes(
    group: DrawingRecord, hidden_ids: Container[int] = (), *, in_hidden: bool = False
) -> Iterator[tuple[DrawingRecord, bool]]:
    """Each shape of a drawing or group, and whether it is hidden. A group's first shape stands for the group."""
    for order, child in enumerate(group.children()):
        if child.kind == _GROUP:
            yield from shapes(child, hidden_ids, in_hidden=in_hidden)
        elif child.kind == _SHAPE:
            is_hidden = in_hidden or _says_hidden(child) or (bool(hidden_ids) and shape_id(child) in hidden_ids)
            in_hidden = is_hidden if order == 0 and group.kind == _GROUP else in_hidden
            yield child, is_hidden


def _says_hidden(shape: DrawingRecord) -> bool:
    return any(
        name == _SHAPE_FLAGS and value & _IS_HIDDEN == _IS_HIDDEN
        for options in shape.children()
        if options.kind in (_OPTIONS, _MORE_OPTIONS)
        for name, value in struct.iter_unpack("<HI", options.data[: 6 * min(options.instance, len(options.data) // 6)])
    )
