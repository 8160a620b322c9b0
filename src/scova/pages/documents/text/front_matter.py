"""What does the YAML or TOML at the start of a Markdown file say?"""

import re

from scova.pages.directives import robot_directives
from scova.pages.documents.writer import UnpublishedDocument

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)(?:yaml|toml)?[ \t]*\n"
    r"""(?=(?:[ \t]*(?:#[^\n]*)?\n)*([ \t]*)(?:["']?[\w.-]+["']?[ \t]*[:=]|\[\w+\]\n))"""
    r"(?P<fields>.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)",
    re.DOTALL,
)
# A value goes on over lines that are indented further or are a list's, and in YAML may open with > or |.
_FIELD = (
    r"""^{0}["']?(title|lang|date|author|description|keywords|draft|published|noindex|robots)["']?"""
    r"[ \t]*[:=][ \t]*(?:[>|][+-]?)?(.*(?:\n{0}[ \t-].*)*)"
)
_QUOTED_OR_COMMENTED = re.compile(r"""(["'])(.*?)\1(?: ?#.*)?|(.*?)(?: #.*)?""")
_YES, _NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The fields that we know, and the rest of the text. Raises UnpublishedDocument if they say so."""
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    pairs = re.findall(_FIELD.format(found[2]), found["fields"], re.MULTILINE | re.IGNORECASE)
    fields = {name.lower(): _unquoted(value) for name, value in pairs}
    for name, refusals in (("draft", _YES), ("published", _NO), ("noindex", _YES)):
        if (value := "".join(re.findall(r"^\w+", fields.get(name, "")))).lower() in refusals:
            raise UnpublishedDocument(f"its front matter says {name}: {value}")
    if "noindex" in robot_directives(re.sub(r"""[][ "']+""", " ", fields.get("robots", ""))):
        raise UnpublishedDocument("its front matter says robots: noindex")
    return fields, text[found.end() :]


def _unquoted(value: str) -> str:
    found = _QUOTED_OR_COMMENTED.fullmatch(" ".join(value.split()))
    assert found
    return found[2] or found[3] or ""
