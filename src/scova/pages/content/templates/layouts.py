"""Which pages of a site may share a template?"""

import numpy as np

from scova.columns.spans import mix
from scova.columns.types import Ints
from scova.pages.model import Pages

_LEVELS = 3


def layout_keys(pages: Pages) -> Ints:
    """Per page: a hash of the first tags on the way from `body` to its first text.

    It is coarse on purpose. Classes and ids often name the page itself, and one template can hold several layouts.
    """
    keys = np.zeros(len(pages), np.uint64)
    bodies = pages.elements_named(["body"])
    page, firsts = np.unique(pages.page_of_elements(bodies), return_index=True)
    bodies = bodies[firsts]
    block = pages.block_start.searchsorted(pages.text_start[bodies])
    has_text = block < pages.page_blocks[page + 1]
    page, bodies, element = page[has_text], bodies[has_text], pages.block_element[block[has_text]]

    tag_keys = pages.tag_names.hashes()
    topmost = np.zeros((_LEVELS, len(page)), np.uint64)
    while len(climbing := np.flatnonzero(element > bodies)):
        topmost[1:, climbing] = topmost[:-1, climbing]
        topmost[0, climbing] = tag_keys[pages.opening_tag[pages.opening[element[climbing]]]]
        element[climbing] = pages.parent[element[climbing]]
    for tags in topmost:
        keys[page] = mix(keys[page] + tags)
    return keys.view(np.int64)
