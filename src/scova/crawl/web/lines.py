"""Which lines does a site's plain text file hold?"""

import webencodings  # type: ignore[import-untyped]


def text_lines(body: bytes) -> list[str]:
    """Trimmed lines of UTF-8, or of what a byte-order mark names. Files that were joined have marks further in."""
    return [line.strip() for line in webencodings.decode(body, "utf-8")[0].replace("\ufeff", "").splitlines()]
