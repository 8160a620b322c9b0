"""In which encoding are a server's names? One is chosen for all of them, once all are seen."""

import re
from urllib.parse import urlsplit

from turbohtml.detect import Detection, EncodingDetector

from scova.errors import UsageError

# The detector takes a byte-order mark or a <meta> tag in its first 1,024 bytes at its word, and a name may be either.
_LEAD_IN = b"\n" * 1024


class NameEncoding:
    def __init__(self, given: str | None, base_url: str) -> None:
        if given and b"a/b\0".decode(given, "replace") != "a/b\0":
            raise UsageError(f"file names cannot be in {given}; give an encoding such as utf-8 or gbk")
        top_domain = (urlsplit(base_url).hostname or "").rpartition(".")[2]
        self._detector = EncodingDetector(Detection(tld=top_domain if re.fullmatch(r"[a-z]{2}", top_domain) else None))
        self._detector.feed(_LEAD_IN)
        self.given, self.is_ascii = given, True
        self._settled = (given, given) if given else None

    @property
    def is_settled(self) -> bool:
        return self._settled is not None

    def feed(self, lines: bytes) -> None:
        """Takes the names that are not ASCII, a line each."""
        if lines and not self.is_settled:
            self.is_ascii = False
            self._detector.feed(lines + b"\n")

    def settle_on(self, name: str, codec: str) -> None:
        """Unless the owner has given one."""
        if not self.given:
            self._settled = (name, codec)

    def settled(self) -> tuple[str, str]:
        """Its name and its codec. The first call settles it, from all the names so far."""
        if self._settled is None:
            match = self._detector.close()
            is_plain = self.is_ascii or match.encoding in (None, "UTF-8")
            self._settled = ("UTF-8", "utf-8") if is_plain else (str(match.encoding), str(match.codec))
        return self._settled


def is_utf8(name: bytes) -> bool:
    return name.decode(errors="ignore").encode() == name
