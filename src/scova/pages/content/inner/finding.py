"""What chrome lies inside the content of some pages, and what of it can be learned from a sample?"""

import numpy as np

from scova.columns.spans import disjoint, ranges
from scova.columns.types import Bytes, Ints, Mask
from scova.pages.content.inner.actions import find_edit_links, find_pagers, find_share_rows, find_skip_links
from scova.pages.content.inner.forms import ChromeForms
from scova.pages.content.inner.gutters import find_gutters
from scova.pages.content.inner.labels import Bylines, find_print_lines, find_taglines, find_values, tagline_texts
from scova.pages.content.inner.markup import NO_TEXT, block_at, openings_at
from scova.pages.content.inner.recurring import Recurring, recurring_keys
from scova.pages.content.templates.survey import Survey
from scova.pages.content.verdicts import FIRST_CHROME, BlockReason
from scova.pages.model import Zone

# Posts share their layout with the lists of them, which may be several times as many.
_SHARE_WITH_FORM, _SHARE_WITH_LABEL = 0.1, 0.25
_TELLING_FOLDERS = np.frombuffer(b"/edi/tag/cat/Cat/aut", "<u4")
_MAX_LINK_BYTES = 60


def learn_recurring(survey: Survey, chrome: Mask) -> tuple[int, ...]:
    """The hashes of the forms' texts and the labels that recur in a sample. `chrome` is what its template drops."""
    is_content = ~chrome & (survey.zones != Zone.TITLE)
    if not is_content.any():
        return ()
    bylines = Bylines(
        survey, is_content, find_values(survey, is_content, np.union1d(*_telling_links(survey, is_content)))
    )
    labels = np.concatenate([bylines.texts(), tagline_texts(survey, is_content)], 1)
    keys = [
        recurring_keys(survey, chrome, texts, share)
        for texts, share in ((ChromeForms(survey, is_content).texts(), _SHARE_WITH_FORM), (labels, _SHARE_WITH_LABEL))
        if texts.size
    ]
    return tuple(sorted({key for found in keys for key in found.tolist()}))


def drop_inner_chrome(survey: Survey, reasons: Bytes, recurring: Recurring | None) -> Ints:
    """Change the reasons of the blocks that are wholly such chrome, and give the text to mute in the others."""
    pages, is_content = survey.pages, (reasons < FIRST_CHROME) & (survey.zones != Zone.TITLE)
    if not is_content.any():
        return NO_TEXT
    by_address, by_rel = _telling_links(survey, is_content)
    values = find_values(survey, is_content, np.append(by_address, by_rel))
    actions = [
        find_edit_links(survey, by_address),
        find_share_rows(survey, by_address, values),
        find_pagers(survey, by_rel),
        find_skip_links(survey),
    ]
    labels = [
        Bylines(survey, is_content, values).chrome(recurring),
        find_taglines(survey, is_content, recurring),
        find_print_lines(survey, is_content),
    ]
    muted = [NO_TEXT]
    for reason, found in (
        (BlockReason.FORM, [ChromeForms(survey, is_content).chrome(recurring)]),
        (BlockReason.ACTION, actions),
        (BlockReason.LABEL, labels),
        (BlockReason.LINE_NUMBERS, [find_gutters(pages)]),
    ):
        if not any(stretches.size for stretches in found):
            continue
        starts, ends = disjoint(*np.concatenate(found, 1))
        first = pages.block_end.searchsorted(starts, "right")
        counts = np.maximum(pages.block_start.searchsorted(ends) - first, 0)
        blocks = ranges(first, counts)
        pieces = np.repeat([starts, ends], counts, 1).clip(pages.block_start[blocks], pages.block_end[blocks])
        touched, which = np.unique(blocks, return_inverse=True)
        whole = np.bincount(which, pieces[1] - pieces[0]) == survey.sizes.take(touched)
        reasons[touched[whole & is_content.take(touched)]] = reason
        muted.append(pieces[:, is_content.take(blocks) & ~whole.take(which)])
    return np.concatenate(muted, 1)


def _telling_links(survey: Survey, is_content: Mask) -> tuple[Ints, Ints]:
    """The content's few links that are worth reading: short ones with a query or a telling folder; those with `rel`."""
    pages, data = survey.pages, survey.pages.openings.data
    slashes = np.flatnonzero(data[:-3] == ord("/"))
    folders = np.ndarray(len(data) - 3, "<u4", data, strides=(1,))[slashes]
    places = np.append(slashes[(folders == _TELLING_FOLDERS[:, None]).any(0)], np.flatnonzero(data == ord("?")))
    is_telling, link_openings = openings_at(pages, places), pages.opening.take(survey.link_elements)
    by_address, by_rel = (
        survey.link_elements[wanted.take(link_openings)] for wanted in (is_telling, survey.attributes.having("rel"))
    )
    by_address = by_address[pages.text_end.take(by_address) - pages.text_start.take(by_address) <= _MAX_LINK_BYTES]
    # A link that shows only an icon may lie just after the block of its label.
    blocks = block_at(pages, by_address)
    by_address = by_address[is_content.take(blocks) | is_content.take(blocks - 1)]
    return by_address, by_rel[is_content.take(block_at(pages, by_rel))]
