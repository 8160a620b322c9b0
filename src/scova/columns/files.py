"""How does a dataclass of arrays become one immutable file, and come back memory-mapped?

    magic (8) | layout (u32) | CRC-32 of the table (u32) | seal (u64) | table offset (u64) | padding to 64 bytes
    arrays ... | a checksum (u64) for each block of the arrays | table

Arrays are aligned to 64 bytes. The table is JSON in the shape of the dataclass; an array is `[dtype, shape, offset]`.
The seal is the file's modification time as it was written. While the two agree nothing has touched the file, so its
blocks are verified only as they are read. Otherwise all are verified first.
"""

import contextlib
import dataclasses
import functools
import math
import os
import struct
import tempfile
import time
import typing
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
import orjson

from scova.columns.checked import Blocks, Checked, Later, checksums_of
from scova.columns.layout import LAYOUT, OutdatedIndexError
from scova.columns.mapping import Mapping
from scova.errors import DamagedFileError

_MAGIC = b"scovacol"
_HEADER = struct.Struct("<8sIIQQ32x")
_ALIGNMENT = 64
_TAIL_BYTES = 128 << 10

Columns = TypeVar("Columns")


def write_columns(path: Path, columns: object, *, durable: bool = True) -> None:
    """Write a dataclass. Its fields are arrays, JSON values, such dataclasses, or dictionaries of any of these.

    A field may be `Checked` or `Later`. `durable` flushes the file to the disk.
    """
    with path.open("w+b") as file:
        seal = _write(file, columns)
        if durable:
            os.fsync(file.fileno())
    os.utime(path, (seal, seal))


def columns_as_bytes(columns: object) -> bytes:
    """The content of the file that `write_columns` would make. No file with a name holds it meanwhile."""
    with tempfile.TemporaryFile() as file:
        _write(file, columns)
        file.seek(0)
        return file.read()


def write_column_bytes(path: Path, content: bytes) -> None:
    """Make the file of what `columns_as_bytes` gave, and flush it to the disk."""
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    seal = _HEADER.unpack_from(content)[3]
    os.utime(path, (seal, seal))


def columns_from_bytes(content: bytes, kind: type[Columns], path: Path) -> Columns:
    """All of it is verified. `path` is only named in errors."""
    with tempfile.TemporaryFile() as file:
        file.write(content)
        file.flush()
        return _read(kind, *_table_and_blocks(path, Mapping(file), None, verify=True, any_layout=False))


def _write(file: BinaryIO, columns: object) -> int:
    """Gives the seal."""

    def pad() -> int:
        file.write(bytes(-file.tell() % _ALIGNMENT))
        return file.tell() - _HEADER.size

    def append_array(array: np.ndarray[Any, Any]) -> list[Any]:
        entry = [array.dtype.str, array.shape, pad()]
        file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        return entry

    file.write(bytes(_HEADER.size))
    description = _describe(columns, append_array)
    table = orjson.dumps({"bytes": pad(), "columns": description})
    file.flush()
    file.write(np.array(checksums_of(Mapping(file).data[_HEADER.size :]), "<u8").data)
    table_offset = file.tell()
    file.write(table)
    # In the past, so that any later write shows; even, since some file systems count in twos.
    seal = int(time.time()) // 2 * 2 - 4
    file.seek(0)
    file.write(_HEADER.pack(_MAGIC, LAYOUT, zlib.crc32(table), seal, table_offset))
    file.flush()
    return seal


def map_columns(path: Path, kind: type[Columns], *, any_layout: bool = False) -> Columns:
    """Open what `write_columns` wrote. The arrays are read-only, and the mapping lasts as long as any of them.

    `any_layout` is for a file that an upgrade does not make again.
    """
    return _read(kind, *_open(path, verify=False, any_layout=any_layout))


def verify_columns(path: Path, *, thorough: bool = True) -> None:
    """Raise DamagedFileError unless the file is as it was written. `thorough` does not trust its seal."""
    _open(path, verify=thorough)


def _open(path: Path, *, verify: bool, any_layout: bool = False) -> tuple[dict[str, Any], Blocks]:
    try:
        with path.open("rb") as file:
            modified, mapping = os.fstat(file.fileno()).st_mtime, Mapping(file, sparse=True)
    except (FileNotFoundError, ValueError) as error:
        raise DamagedFileError(path) from error
    return _table_and_blocks(path, mapping, modified, verify=verify, any_layout=any_layout)


def _table_and_blocks(
    path: Path, mapping: Mapping, modified: float | None, *, verify: bool, any_layout: bool
) -> tuple[dict[str, Any], Blocks]:
    try:
        # The table and the checksums, or all of a small file.
        mapping.will_need(max(len(data := mapping.data) - _TAIL_BYTES, 0), len(data))
        magic, layout, table_checksum, seal, table_offset = _HEADER.unpack_from(data)
    except struct.error as error:
        raise DamagedFileError(path) from error
    if magic != _MAGIC:
        raise DamagedFileError(path)
    if layout != LAYOUT and not any_layout:
        raise OutdatedIndexError(path)
    if table_offset >= len(data) or zlib.crc32(data[table_offset:]) != table_checksum:
        raise DamagedFileError(path)
    table = orjson.loads(data[table_offset:])
    end = _HEADER.size + table["bytes"]
    blocks = Blocks(path, mapping, slice(_HEADER.size, end), data[end:table_offset].cast("Q"))
    if verify or modified != seal:
        blocks.check(0, table["bytes"])
    if modified not in (seal, None):  # A sound copy: spare the next reader, if we may.
        with contextlib.suppress(OSError, OverflowError):
            os.utime(path, (seal, seal))
    return table["columns"], blocks


def _describe(value: Any, append_array: Callable[[Any], list[Any]]) -> dict[str, Any]:
    if isinstance(value, np.ndarray):
        return {"array": append_array(value)}
    if isinstance(value, Checked):
        return {"checked": append_array(value.whole())}
    if isinstance(value, Later):
        return {"later": _describe(value.value, append_array)}
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.init]
        return {"fields": {name: _describe(getattr(value, name), append_array) for name in names}}
    if isinstance(value, dict):
        return {"items": {name: _describe(item, append_array) for name, item in value.items()}}
    return {"value": value}


def _read(kind: Any, entry: dict[str, Any], blocks: Blocks) -> Any:
    try:
        return _restore(kind, entry, blocks)
    except (ValueError, KeyError, TypeError) as error:
        raise OutdatedIndexError(blocks.path) from error  # The table is sound, so the dataclass has changed.


def _restore(kind: Any, entry: dict[str, Any], blocks: Blocks) -> Any:
    ((form, content),) = entry.items()
    if form in ("array", "checked"):
        dtype, shape, offset = content
        array = np.frombuffer(blocks.data, dtype, math.prod(shape), offset).reshape(shape)
        if form == "checked":
            return Checked(array, blocks, offset)
        blocks.check(offset, offset + array.nbytes)
        return array
    if form == "later":
        return Later(functools.partial(_read, typing.get_args(kind)[0], content, blocks))
    if form == "fields":
        kind, hints = _field_types(kind)
        if hints.keys() != content.keys():
            raise TypeError(f"{kind.__name__} has other fields")
        return kind(**{name: _restore(hints[name], field, blocks) for name, field in content.items()})
    if form == "items":
        item_kind = typing.get_args(kind)[-1]
        return {name: _restore(item_kind, item, blocks) for name, item in content.items()}
    return content


@functools.cache
def _field_types(kind: Any) -> tuple[Any, dict[str, Any]]:
    """The dataclass meant by `kind`, which may be optional, and the types of its stored fields."""
    options = [option for option in (kind, *typing.get_args(kind)) if dataclasses.is_dataclass(option)]
    if not options:
        raise TypeError(f"{kind} is no dataclass")
    hints = typing.get_type_hints(options[0])
    return options[0], {field.name: hints[field.name] for field in dataclasses.fields(options[0]) if field.init}
