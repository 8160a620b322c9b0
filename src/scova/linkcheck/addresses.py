"""Which attributes of a tag hold addresses, and how are these written in them and in a style sheet?"""

import re
from collections.abc import Iterator, Mapping

_LAZY = ("data-src", "data-lazy-src")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
# Links aside. Scripts copy the `data-` ones to where a browser loads them, once they are scrolled into view.
ADDRESSES = {
    "audio": ("src", *_LAZY),
    "embed": ("src",),
    "frame": ("src",),
    "iframe": ("src", *_LAZY),
    "image": ("href", "xlink:href"),
    "img": ("src", "srcset", *_LAZY, *_LAZY_SETS, "data-original", "data-lazy"),
    "input": ("src",),
    "link": ("href", "imagesrcset"),
    "object": ("data",),
    "script": ("src", *_LAZY),
    "source": ("src", "srcset", *_LAZY, *_LAZY_SETS),
    "track": ("src",),
    "use": ("href", "xlink:href"),
    "video": ("src", "poster", *_LAZY, "data-poster"),
}
# On any element.
LAZY_BACKGROUNDS = ("data-bg", "data-background", "data-background-image")

# These name a host or a vocabulary, not something to fetch.
_NOT_FETCHED = re.compile(r"preconnect|dns-prefetch|pingback|profile|schema\.", re.IGNORECASE)
_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,+(?=\s|$)|[^,]*)")
# A `data-` attribute may as well hold a switch, a colour, an id, or a pattern that a script fills in.
_IS_FILE_OR_PATH = re.compile(r"(?!.*[{}<>()])(?=.*(?:/|\.[a-z]))", re.IGNORECASE | re.DOTALL).match
_CSS_PARTS = re.compile(
    r"""/\*.*?(?:\*/|\Z)|@namespace[^;]*|(?:\burl\(|@import)\s*(?:"([^"\n]*)"|'([^'\n]*)')"""
    r"""|\burl\(\s*((?:\\.|[^\s"'()\\])+)|"[^"\n]*"|'[^'\n]*'""",
    re.IGNORECASE | re.DOTALL,
)
_CSS_ESCAPE = re.compile(r"\\([^0-9a-fA-F\n])")


def in_tag(tag: str, values: Mapping[str, str]) -> Iterator[str]:
    """For one of the tags of ADDRESSES."""
    if not _NOT_FETCHED.search(values.get("rel", "")):
        for name in ADDRESSES[tag]:
            if value := values.get(name):
                yield from in_attribute(name, value)


def in_attribute(name: str, value: str) -> list[str]:
    if name == "style" or (name in LAZY_BACKGROUNDS and "url(" in value):
        return [address for address, _ in in_style_sheet(value)]
    found = _CANDIDATE.findall(value) if name.endswith("set") else [value]
    return list(filter(_IS_FILE_OR_PATH, found)) if name.startswith("data-") else found


def in_style_sheet(sheet: str) -> Iterator[tuple[str, int]]:
    """Each with its offset."""
    for part in _CSS_PARTS.finditer(sheet) if "(" in sheet or "@" in sheet else ():
        if (address := part[1] or part[2] or part[3]) and not address.startswith("#"):
            yield _CSS_ESCAPE.sub(r"\1", address), part.start()
