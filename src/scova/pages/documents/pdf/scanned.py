"""Is this page of a PDF a picture of text?"""

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

# A scanner or a registry may stamp a line on each page.
_MAX_STAMP_CHARS = 60
# How much of the page its images must cover, with such a line and with no text at all.
_STAMPED_SHARE, _BARE_SHARE = 0.5, 0.05
# Text that was turned into outlines has a path for each letter or word.
_MIN_OUTLINES = 200


def is_scan(page: pypdfium2.PdfPage, text: str) -> bool:
    if len(text := text.strip()) > _MAX_STAMP_CHARS:
        return False
    width, height = page.get_size()
    covered, outlines = 0.0, 0
    for drawn in page.get_objects():
        outlines += drawn.type == raw.FPDF_PAGEOBJ_PATH
        if drawn.type == raw.FPDF_PAGEOBJ_IMAGE:
            while drawn.container:  # Within a form, its bounds are not in the page's units.
                drawn = drawn.container
            left, bottom, right, top = drawn.get_bounds()
            covered += (right - left) * (top - bottom)
        if covered >= (_STAMPED_SHARE if text else _BARE_SHARE) * width * height or (
            not text and outlines >= _MIN_OUTLINES
        ):
            return True
    return False
