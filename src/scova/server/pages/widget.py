"""What is in the widget's one file: its code, its style, and its phrases in every language?"""

import re
from functools import lru_cache

import orjson

from scova.server.languages.formats import RIGHT_TO_LEFT, locale_of
from scova.server.languages.phrases import ALIASES, LANGUAGES, catalogue, translate
from scova.server.records.appearance import Appearance
from scova.server.templating.assets import static_file

# Between them, these counts fall in every plural category of every language.
_SAMPLE_COUNTS = (*range(200), 1000, 1_000_000)


@lru_cache(maxsize=1)
def widget_script(appearance: Appearance, query_seconds: float) -> bytes:
    """Each language's phrases are a list in the order of `phrases`, so that the keys are sent once."""
    code = static_file("widget.js")
    plurals = dict(re.findall(r'\bplural\("([^"]+)", "([^"]+)"', code.decode()))
    phrases = list(dict.fromkeys(re.findall(r'\bsay\("([^"]+)"', code.decode())))
    settings = {
        "css": f"{static_file('widget.css').decode()}.widget{{{appearance.css_variables()}}}",
        "querySeconds": query_seconds,
        "phrases": [*phrases, *plurals],
        "languages": {
            language.lower(): [
                *(translate(language, phrase) for phrase in phrases),
                *(_by_category(language, one, many) for one, many in plurals.items()),
            ]
            for language in LANGUAGES
        },
        "aliases": ALIASES,
        "rightToLeft": sorted(RIGHT_TO_LEFT),
    }
    return b'((settings) => {\n"use strict";\n%s})(%s);\n' % (code, orjson.dumps(settings))


def _by_category(language: str, one: str, many: str) -> dict[str, str]:
    """gettext numbers a language's forms, and a browser names them."""
    if not (forms := catalogue(language).plurals.get(one)):
        return {"one": one, "other": many}
    category_of = locale_of(language).plural_form
    return {category_of(count): forms.form(count) for count in reversed(_SAMPLE_COUNTS)}
