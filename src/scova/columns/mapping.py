"""How is a file mapped into memory without staying open? An index of many sources has thousands of them."""

import ctypes
import mmap
import os
import sys
import weakref
from functools import cache
from typing import BinaryIO


def map_file(file: BinaryIO) -> memoryview:
    """Read-only. The mapping lasts as long as any view of it. Raises ValueError for an empty file."""
    if os.name != "posix":  # Windows does not ration its handles.
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    if sys.version_info >= (3, 13):
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, trackfd=False))
    if not (size := os.fstat(file.fileno()).st_size):
        raise ValueError("cannot map an empty file")
    library = _c_library()
    address = library.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), 0)
    if address == ctypes.c_void_p(-1).value:
        raise OSError(code := ctypes.get_errno(), os.strerror(code), file.name)
    memory = (ctypes.c_ubyte * size).from_address(address)
    # Not at exit, when other threads may still be reading.
    weakref.finalize(memory, library.munmap, address, size).atexit = False
    return memoryview(memory).cast("B").toreadonly()


@cache
def _c_library() -> ctypes.CDLL:
    """Before Python 3.13, the `mmap` module keeps a descriptor for each mapping."""
    library = ctypes.CDLL(None, use_errno=True)
    library.mmap.restype = ctypes.c_void_p
    library.mmap.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long)
    library.munmap.argtypes = (ctypes.c_void_p, ctypes.c_size_t)
    return library
