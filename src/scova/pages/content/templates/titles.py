"""Which part of a title is only the site's name?"""

import re
from collections import Counter
from collections.abc import Sequence

# `_` and `-` part words only beside Chinese, Japanese and the like; elsewhere they are inside names.
_SEPARATOR = re.compile(
    r"\s*[|｜—–·•»«›┊]+\s*|\s+(?:[-/>~_]+|::?)\s+|:\s+|：|\s+(?=[(\[])|(?=[（【])|(?<=[】\]])\s*"
    r"|(?<=[^\0-\u2e7f])[-_]+|[-_]+(?=[^\0-\u2e7f])"
)
_COMMON_SHARE = 0.5
_SAME_TITLE_SHARE, _SAME_TITLE_PAGES = 0.8, 3


def site_names(
    titles: Sequence[str], headings: Sequence[str], has_chrome: bool
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The beginnings and the endings, separator included, that most of these titles share; the longest first.

    A site with chrome and one title for all its pages has that whole title as an ending, unless the `headings` of
    their content show that it is what the pages are called.
    """
    distinct = set(titles)
    beginnings: Counter[str] = Counter()
    endings: Counter[str] = Counter()
    for title in distinct:
        cuts = [cut for cut in _SEPARATOR.finditer(title) if cut.start() > 0 and cut.end() < len(title)]
        beginnings.update({title[: cut.end()] for cut in cuts})
        endings.update({title[cut.start() :] for cut in cuts})

    def common(counts: Counter[str]) -> list[str]:
        found = [text for text, count in counts.items() if count >= 2 and count > _COMMON_SHARE * len(distinct)]
        return sorted(found, key=lambda text: (-len(text), text))

    least = max(_SAME_TITLE_PAGES, _SAME_TITLE_SHARE * len(titles))
    whole = [
        title
        for title, count in Counter(titles).items()
        if has_chrome and count >= least and 2 * sum(_SEPARATOR.split(title)[0] in text for text in headings) < count
    ]
    return tuple(common(beginnings)), (*whole, *common(endings))


def own_part(title: bytes, beginnings: Sequence[bytes], endings: Sequence[bytes]) -> tuple[int, int]:
    """The range of a title's bytes that is left without the site's name."""
    end = len(title) - next((len(ending) for ending in endings if title.endswith(ending)), 0)
    return next((len(text) for text in beginnings if len(text) < end and title.startswith(text)), 0), end
