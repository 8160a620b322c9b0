"""How does a dataclass of arrays become one immutable file, and come back memory-mapped?

    magic (8) | layout (u32) | CRC-32 of the rest (u32) | seal (u64) | table offset (u64) | arrays ... | table

Arrays are aligned to 64 bytes. The table is JSON in the shape of the dataclass; an array is `[dtype, shape, offset]`.
The seal is the file's modification time as it was written. While the two agree nothing has touched the file, so it
opens without being read; otherwise its checksum is verified first.
"""

import contextlib
import dataclasses
import functools
import json
import math
import mmap
import os
import struct
import sys
import time
import typing
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from scova.columns.layout import LAYOUT, OutdatedIndexError
from scova.errors import DamagedFileError

_MAGIC = b"scovacol"
_HEADER = struct.Struct("<8sIIQQ")
_ALIGNMENT = 64
# Where it can, a mapping does not count against the limit on open files.
_WITHOUT_DESCRIPTOR: dict[str, Any] = {"trackfd": False} if sys.version_info >= (3, 13) and os.name == "posix" else {}

Columns = TypeVar("Columns")


def write_columns(path: Path, columns: object, *, durable: bool = True) -> None:
    """Write a dataclass whose fields are arrays, JSON values, such dataclasses, or dictionaries of any of these.

    Unless it is `durable`, it is neither flushed nor given a checksum, and opens only while its seal holds.
    """
    checksum = 0
    with path.open("wb") as file:

        def append(data: bytes | memoryview) -> None:
            nonlocal checksum
            checksum = zlib.crc32(data, checksum) if durable else 0
            file.write(data)

        def append_array(array: np.ndarray[Any, Any]) -> list[Any]:
            append(bytes(-file.tell() % _ALIGNMENT))
            entry = [array.dtype.str, array.shape, file.tell()]
            append(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
            return entry

        file.write(bytes(_HEADER.size))
        table = _describe(columns, append_array)
        table_offset = file.tell()
        append(json.dumps(table).encode())
        # In the past, so that any later write shows; even, since some file systems count in twos.
        seal = int(time.time()) // 2 * 2 - 4
        file.seek(0)
        file.write(_HEADER.pack(_MAGIC, LAYOUT, checksum, seal, table_offset))
        file.flush()
        if durable:
            os.fsync(file.fileno())
    os.utime(path, (seal, seal))


def map_columns(path: Path, kind: type[Columns], *, any_layout: bool = False) -> Columns:
    """Open what `write_columns` wrote. The arrays are read-only, and the mapping lasts as long as any of them.

    `any_layout` is for a file that an upgrade does not make again.
    """
    buffer, table_offset = _open(path, verify=False, any_layout=any_layout)
    try:
        return _restore(kind, json.loads(buffer[table_offset:]), buffer)
    except (ValueError, KeyError, TypeError) as error:
        verify_columns(path)
        raise OutdatedIndexError(path) from error  # It is sound, so the dataclass has changed.


def verify_columns(path: Path, *, thorough: bool = True) -> None:
    """Raise DamagedFileError unless the file is as it was written. `thorough` does not trust its seal."""
    _open(path, verify=thorough)


def _open(path: Path, *, verify: bool, any_layout: bool = False) -> tuple[mmap.mmap, int]:
    try:
        with path.open("rb") as file:
            modified = os.fstat(file.fileno()).st_mtime
            buffer = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, **_WITHOUT_DESCRIPTOR)
        magic, layout, checksum, seal, table_offset = _HEADER.unpack_from(buffer)
    except (FileNotFoundError, ValueError, struct.error) as error:
        raise DamagedFileError(path) from error
    if magic != _MAGIC:
        raise DamagedFileError(path)
    if layout != LAYOUT and not any_layout:
        raise OutdatedIndexError(path)
    if (verify or modified != seal) and zlib.crc32(memoryview(buffer)[_HEADER.size :]) != checksum:
        raise DamagedFileError(path)
    if modified != seal:  # A sound copy: spare the next reader, if we may.
        with contextlib.suppress(OSError):
            os.utime(path, (seal, seal))
    return buffer, table_offset


def _describe(value: Any, append_array: Callable[[Any], list[Any]]) -> dict[str, Any]:
    if isinstance(value, np.ndarray):
        return {"array": append_array(value)}
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.init]
        return {"fields": {name: _describe(getattr(value, name), append_array) for name in names}}
    if isinstance(value, dict):
        return {"items": {name: _describe(item, append_array) for name, item in value.items()}}
    return {"value": value}


def _restore(kind: Any, entry: dict[str, Any], buffer: mmap.mmap) -> Any:
    if "array" in entry:
        dtype, shape, offset = entry["array"]
        return np.frombuffer(buffer, dtype, math.prod(shape), offset).reshape(shape)
    if "fields" in entry:
        kind, hints = _field_types(kind)
        if hints.keys() != entry["fields"].keys():
            raise TypeError(f"{kind.__name__} has other fields")
        return kind(**{name: _restore(hints[name], field, buffer) for name, field in entry["fields"].items()})
    if "items" in entry:
        item_kind = typing.get_args(kind)[-1]
        return {name: _restore(item_kind, item, buffer) for name, item in entry["items"].items()}
    return entry["value"]


@functools.cache
def _field_types(kind: Any) -> tuple[Any, dict[str, Any]]:
    """The dataclass meant by `kind`, which may be optional, and the types of its stored fields."""
    options = [option for option in (kind, *typing.get_args(kind)) if dataclasses.is_dataclass(option)]
    if not options:
        raise TypeError(f"{kind} is no dataclass")
    hints = typing.get_type_hints(options[0])
    return options[0], {field.name: hints[field.name] for field in dataclasses.fields(options[0]) if field.init}
