"""How is a file mapped into memory without staying open, and read from the disk only where it is wanted?

Python's `mmap` keeps a descriptor for each mapping before 3.13, and an index of many sources has thousands of files.
"""

import ctypes
import mmap
import os
import weakref
from functools import cache
from typing import BinaryIO

# A system reads no more than its disk's read-ahead for one piece of advice, which is seldom less than this.
_ADVISED_BYTES = 128 << 10


class Mapping:
    """Read-only. It lasts as long as any view of its `data`. Raises ValueError for an empty file.

    One that is `sparse` reads nothing ahead by itself: say what is about to be read with `will_need`.
    """

    def __init__(self, file: BinaryIO, *, sparse: bool = False) -> None:
        self._address = 0
        if os.name != "posix":  # Windows does not ration its handles.
            self.data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            return
        if not (size := os.fstat(file.fileno()).st_size):
            raise ValueError("cannot map an empty file")
        library = _c_library()
        address = library.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), 0)
        if address == ctypes.c_void_p(-1).value:
            raise OSError(code := ctypes.get_errno(), os.strerror(code), file.name)
        memory = (ctypes.c_ubyte * size).from_address(address)
        # Not at exit, when other threads may still be reading.
        weakref.finalize(memory, library.munmap, address, size).atexit = False
        self.data = memoryview(memory).cast("B").toreadonly()
        if sparse:
            self._address = address
            library.madvise(address, size, mmap.MADV_RANDOM)

    def will_need(self, start: int, stop: int) -> None:
        stop = min(stop, len(self.data)) if self._address else 0
        for at in range(start - start % mmap.PAGESIZE, stop, _ADVISED_BYTES):
            _c_library().madvise(self._address + at, min(stop - at, _ADVISED_BYTES), mmap.MADV_WILLNEED)


@cache
def _c_library() -> ctypes.CDLL:
    library = ctypes.CDLL(None, use_errno=True)
    library.mmap.restype = ctypes.c_void_p
    library.mmap.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long)
    library.munmap.argtypes = (ctypes.c_void_p, ctypes.c_size_t)
    library.madvise.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)
    return library
