"""What do an element's tag, role, class and id say that it is?"""

import re
from enum import IntFlag
from functools import lru_cache

from scova.pages.attributes import attributes_of


class Hint(IntFlag):
    # Chrome when it is around the content; inside it, perhaps the page's own header or table of contents.
    FRAME = 1
    # Links that lead elsewhere, wherever they are.
    SIDE = 2
    # What readers wrote, or a notice to them.
    SPEECH = 4
    # Running text or a plain list, as opposed to a box.
    FLOW = 8
    FOOTER = 16


_WORDS = {
    Hint.FRAME: re.compile(
        r"nav\w*|\w*nav(bar|igation)?|\w*menu|menubar|\w*header|head|masthead|\w*banner|topbar|toolbar|search|skip"
        r"|noscript|cookies?|consent|bottom"
    ),
    Hint.SIDE: re.compile(
        r"aside|side|\w*sidebar|complementary|widget|related|recommend\w*|popular"
        r"|hot|trending|(bread)?crumbs?|share|sharing|social|pager|pagination|prev|previous|next|ads?|advert\w*|promo"
    ),
    Hint.FOOTER: re.compile(r"\w*footer|foot|contentinfo|copyright"),
    Hint.SPEECH: re.compile(
        r"comments?|repl(y|ies)|post|answers?|message|reviews?|warning|caution|danger|admonition|note|alert|important"
        r"|footnotes?"
    ),
}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_FLOW_TAGS = re.compile(
    r"p|h[1-6]|pre|[uod]l|li|d[dt]|blockquote|a|b|i|em|strong|span|code|figure|section|details|t[rdh]|tbody"
)


@lru_cache(maxsize=4096)
def hints_of(opening: str) -> int:
    tag, attributes = opening.partition(" ")[0], attributes_of(opening)
    names = " ".join(attributes.get(name, "") for name in ("class", "id", "role"))
    words = [word.lower() for word in _WORD.findall(f"{tag} {names}")]
    found = sum(hint for hint, pattern in _WORDS.items() if any(map(pattern.fullmatch, words)))
    return found | (Hint.FLOW if _FLOW_TAGS.fullmatch(tag) else 0)
