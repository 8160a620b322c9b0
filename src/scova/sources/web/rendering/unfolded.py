"""Is this route only the home page with one part unfolded, as each operation of Swagger UI is?

Stored whole, such pages would agree on nearly everything, and the home page's own text would pass for their chrome.
"""

from collections import Counter

import turbohtml
from turbohtml import Element, Text

from scova.sources.web.rendering.verdicts import Shown

_MAX_CAPTION_CHARACTERS = 120
_UNSEEN = ("script", "style", "title")


def unfolded_part(page: Shown, home: Shown) -> bytes | None:
    """The page cut down to what it adds to `home`, with the caption that stands over that."""
    words = iter(page.all_words)
    if not home.words or not all(word in words for word in home.all_words):
        return None
    tree = turbohtml.parse(page.html, encoding="utf-8")
    body, title = tree.select_one("body"), tree.select_one("title")
    shared = {it.data for it in _texts(turbohtml.parse(home.html, encoding="utf-8").select_one("body"))}
    added = [it for it in _texts(body) if it.data not in shared]
    holders = Counter(holder for text in added for holder in text.ancestors)
    for part in added[0].ancestors if added and body else ():
        if holders[part] == len(added) and isinstance(part, Element):
            texts = _texts(part)
            if caption := " ".join(it.data.strip() for it in texts[: texts.index(added[0])]):
                break
    else:
        return None
    if not body or len(caption) > _MAX_CAPTION_CHARACTERS or part == body:
        return None
    if sum(it.data in shared for it in texts) * 2 > len(_texts(body)) - len(added):
        return None
    part.extract()
    body.clear()
    body.append(part)
    if title:
        title.text = caption
    return tree.encode()


def _texts(element: Element | None) -> list[Text]:
    texts = (it for it in (element.descendants if element else ()) if isinstance(it, Text) and it.data.strip())
    return [it for it in texts if not (isinstance(it.parent, Element) and it.parent.tag in _UNSEEN)]
