"""How does a long-lived process give freed memory back to the system?"""

import ctypes
import sys


def release_freed_memory() -> None:
    """glibc keeps freed blocks of up to 32 MB that lie between live ones, and so grows with each large step."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
