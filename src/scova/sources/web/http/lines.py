"""Which lines does a site's plain text file hold?"""

from turbohtml.detect import detect


def text_lines(body: bytes) -> list[str]:
    """Trimmed lines. Files that were joined have byte-order marks further in."""
    text = body.decode(detect(body).codec or "utf-8", "replace")
    return [line.strip() for line in text.replace("\ufeff", "").splitlines()]
