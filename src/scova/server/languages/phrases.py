"""Which languages does the server speak, which suits a visitor, and what does it say in each?

The English text is a phrase's key. The others are in locales/LANGUAGE.po and in the owner's files. Babel is loaded
only for those, so a server that speaks English never waits for it.
"""

from collections.abc import Callable, Collection, Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from scova.errors import Message
from scova.server.languages.formats import format_count, is_right_to_left, own_name

# By BCP 47 tag, each under its own name. `add_translations` may add to it as a process starts.
LANGUAGES = {
    "de": "Deutsch",
    "en": "English",
    "es": "Español",
    "fr": "Français",
    "it": "Italiano",
    "nl": "Nederlands",
    "pl": "Polski",
    "pt": "Português",
    "ru": "Русский",
    "ar": "العربية",
    "ko": "한국어",
    "ja": "日本語",
    "zh": "简体中文",
    "zh-Hant": "繁體中文",
}
CONSOLE_LANGUAGES = ("en", "it", "zh", "ja", "ar")
# Other tags for a language: regions that imply a script, and codes that browsers still send.
ALIASES = {"zh-tw": "zh-hant", "zh-hk": "zh-hant", "zh-mo": "zh-hant", "no": "nb", "iw": "he"}
LOCALES = files("scova.server") / "locales"


class Plural(NamedTuple):
    """`rule` is gettext's expression for the place in `forms` of a count `n`."""

    rule: str
    forms: tuple[str, ...]

    def form(self, count: int) -> str:
        return self.forms[_compiled_rule(self.rule)(count)]


class Translation(NamedTuple):
    """What one file says. A phrase with a count is under its English singular."""

    language: str
    phrases: dict[str, str]
    plurals: dict[str, Plural]


_owners: list[Translation] = []


def add_translations(translations: Iterable[Translation]) -> None:
    """Call it before anything is translated. Later ones win."""
    for translation in translations:
        _owners.append(translation)
        if translation.language not in LANGUAGES:
            LANGUAGES[translation.language] = own_name(translation.language)


def translate(language: str, english: str, /, **values: object) -> str:
    text = catalogue(language).phrases.get(english, english)
    return text.format_map({name: _shown(language, it) for name, it in values.items()}) if values else text


def plural(language: str, one: str, many: str, count: int, /) -> str:
    forms = catalogue(language).plurals.get(one)
    return (forms.form(count) if forms else one if count == 1 else many).format(count=format_count(language, count))


def translate_message(language: str, message: str) -> str:
    """An error's text. Any but a `Message` is for admins, and stays English."""
    return translate(language, message.phrase, **message.values) if isinstance(message, Message) else message


def spoken(tag: str, languages: Collection[str] = LANGUAGES) -> str | None:
    """Which of `languages` serves a reader of `tag`: `pt` for `pt-BR`, or `zh-Hant` for `zh_TW`."""
    by_key, key = {language.lower(): language for language in languages}, tag.lower().replace("_", "-")
    while key:
        if language := by_key.get(key) or by_key.get(ALIASES.get(key, "")):
            return language
        key = key.rpartition("-")[0]
    return None


@lru_cache(maxsize=512)
def negotiate(picked: str, accept_language: str, for_console: bool = False) -> tuple[str, str]:
    """The language to speak, and the visitor's first wish, which may be one that we do not speak, or empty."""
    weighted = []
    for wish in f"{picked},{accept_language}".replace(" ", "").split(","):
        tag, _, written_weight = wish.partition(";q=")
        try:
            weighted.append((tag, float(written_weight or 1)))
        except ValueError:
            continue
    wishes = [tag for tag, weight in sorted(weighted, key=lambda it: -it[1]) if weight > 0 and tag[:2].isalpha()]
    offered = (spoken(tag, CONSOLE_LANGUAGES if for_console else LANGUAGES) for tag in wishes)
    return next(filter(None, offered), "en"), wishes[0] if wishes else ""


@cache
def catalogue(language: str) -> Translation:
    """What `de-CH` lacks is taken from `de`, and what that lacks from English."""
    merged, wider = Translation(language, {}, {}), language.rpartition("-")[0]
    layers = [] if language == "en" else [catalogue(spoken(wider) or "en"), *_built_in(language)]
    for layer in [*layers, *(it for it in _owners if it.language == language)]:
        merged.phrases.update(layer.phrases)
        merged.plurals.update(layer.plurals)
    return merged


def _built_in(language: str) -> list[Translation]:
    from scova.server.languages.po_files import built_in_translation

    found = [folder / f"{language}.po" for folder in (LOCALES, LOCALES / "console")]
    return [built_in_translation(file, language) for file in found if file.is_file()]


def _shown(language: str, value: object) -> object:
    if isinstance(value, int):
        return format_count(language, value)
    if isinstance(value, Message):
        return translate_message(language, value)
    # Isolated, or the marks at the ends of `c++` would follow the sentence's direction.
    return f"\u2068{value}\u2069" if is_right_to_left(language) else value


@cache
def _compiled_rule(rule: str) -> Callable[[int], int]:
    import gettext

    return gettext.c2py(rule)
