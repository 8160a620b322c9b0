"""What is in the widget's file, and in the one that it fetches with the phrases of its language?"""

import re
import zlib
from functools import cache, lru_cache

import orjson

from scova.server.languages.formats import RIGHT_TO_LEFT, locale_of
from scova.server.languages.phrases import ALIASES, LANGUAGES, catalogue
from scova.server.records.appearance import Appearance
from scova.server.templating.assets import static_file

# Between them, these counts fall in every plural category of every language.
_SAMPLE_COUNTS = (*range(200), 1000, 1_000_000)
# The widget shows these before it has fetched anything.
_FIRST_PHRASES = ("Search", "Close")


@lru_cache(maxsize=1)
def widget_script(appearance: Appearance, query_seconds: float) -> bytes:
    """An English page fetches no phrases, so those that the owner has changed are all here."""
    from turbohtml.clean import JSMinify, minify_js

    phrases = {language.lower(): widget_phrases(language) for language in LANGUAGES}
    first = {tag: {it: own[it] for it in _FIRST_PHRASES if it in own} for tag, own in phrases.items()}
    settings = {
        "css": f"{static_file('widget.css').decode()}.widget{{{appearance.css_variables()}}}",
        "querySeconds": query_seconds,
        "languages": first | {"en": phrases["en"]},
        "version": f"{zlib.crc32(orjson.dumps(phrases)):x}",
        "aliases": ALIASES,
        "rightToLeft": sorted(RIGHT_TO_LEFT),
    }
    # Its names are shortened, and nothing else is rewritten.
    code = b'((settings) => {"use strict";\n%s})(SETTINGS)' % static_file("widget.js")
    return minify_js(code.decode(), JSMinify(fold=False)).encode().replace(b"SETTINGS", orjson.dumps(settings))


@cache
def widget_phrases(language: str) -> dict[str, str | dict[str, str]]:
    """Those that are translated, by their English. gettext numbers the forms of a plural, and a browser names them."""
    code, (_, texts, plurals) = static_file("widget.js").decode(), catalogue(language)
    phrases: dict[str, str | dict[str, str]] = {}
    for english in re.findall(r'\b(?:say|plural)\("([^"]+)"', code):
        if forms := plurals.get(english):
            category_of = locale_of(language).plural_form
            phrases[english] = {category_of(count): forms.form(count) for count in reversed(_SAMPLE_COUNTS)}
        elif english in texts:
            phrases[english] = texts[english]
    return phrases
