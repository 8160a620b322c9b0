"""How is a workbook opened that Excel opens without asking?

When only its structure is protected, Excel encrypts it with a password that is the same for everybody.
"""

import hashlib
import struct
from collections.abc import Callable

import numpy as np

from scova.pages.documents.legacy.compound import u16, u32
from scova.pages.documents.legacy.excel import PASSED_OVER, records_of

_COMMON_PASSWORD = "VelvetSweatshop".encode("utf-16-le")
_FILE_PASS, _SHEET = 0x002F, 0x0085
_IN_THE_CLEAR = (0x0809, _FILE_PASS, 0x0194, 0x0195, 0x00E1, 0x0196, 0x0138)
_BLOCK_BYTES = 1024


def unlocked(stream: bytes) -> bytes | None:
    """The same records in the clear; None if it has a password of its own, or is not locked by RC4."""
    records = list(records_of(stream))
    lock = next((stream[start:end] for kind, start, end in records if kind == _FILE_PASS), b"")
    if len(lock) < 54 or u16(lock) != 1 or not (key_of := _keys(lock)):
        return None
    blocks = (_rc4(key_of(block), _BLOCK_BYTES) for block in range(len(stream) // _BLOCK_BYTES + 1))
    decrypted, clear = _xor(stream, b"".join(blocks)), bytearray(stream)
    for kind, start, end in records:
        if kind == _FILE_PASS:
            clear[start - 4 : start - 2] = PASSED_OVER
        elif kind not in _IN_THE_CLEAR:
            start += 4 if kind == _SHEET else 0
            clear[start:end] = decrypted[start:end]
    return bytes(clear)


def _keys(lock: bytes) -> Callable[[int], bytes] | None:
    """What gives each block's key, if the common password passes the file's own check."""
    if u16(lock, 2) == 1:
        digest, key_bytes, check = hashlib.md5, 16, lock[22:54]
        secret = digest((digest(_COMMON_PASSWORD).digest()[:5] + lock[6:22]) * 16).digest()[:5]
    else:
        at = 14 + u32(lock, 10)
        digest, key_bytes, check = hashlib.sha1, u32(lock, 30) // 8 or 5, lock[at + 20 : at + 36] + lock[at + 40 :][:20]
        secret = digest(lock[at + 4 : at + 20] + _COMMON_PASSWORD).digest()

    def key_of(block: int) -> bytes:
        key = digest(secret + struct.pack("<I", block)).digest()[:key_bytes]
        return key.ljust(16, b"\0") if key_bytes == 5 else key

    check = _xor(check, _rc4(key_of(0), len(check)))
    return key_of if digest(check[:16]).digest() == check[16:] else None


def _xor(data: bytes, keys: bytes) -> bytes:
    return (np.frombuffer(data, np.uint8) ^ np.frombuffer(keys, np.uint8, len(data))).tobytes()


def _rc4(key: bytes, count: int) -> bytes:
    """The first bytes of its key stream."""
    state, out, other = list(range(256)), bytearray(), 0
    for at in range(256):
        other = (other + state[at] + key[at % len(key)]) & 255
        state[at], state[other] = state[other], state[at]
    other = 0
    for step in range(1, count + 1):
        at = step & 255
        other = (other + state[at]) & 255
        state[at], state[other] = state[other], state[at]
        out.append(state[(state[at] + state[other]) & 255])
    return bytes(out)
