"""Which small words give a language away?

Letter statistics take program text for French or Danish; articles and prepositions do not occur in it by chance.
Words that are also common in programs or in English (`in`, `as`, `do`, `os`, `var`, `del`) are left out of most lists.
"""

from collections import Counter
from functools import cache

_WORDS = {
    "en": "the of and to is that with this are by from or which it be was has have you not will can an its for on",
    "it": "il di che è la le per con una un della delle dei degli nel nella sono gli non si da al alla più anche"
    " come lo questo questa sul sulla dal dalla hanno essere ogni e",
    "fr": "le la les des du de et est une un que qui dans pour pas sur au aux avec ce cette sont par vous nous il à ne",
    "es": "el la los las de y que es en una un por con para se su sus como más este esta son al lo pero hay",
    "pt": "o de da dos das que é em uma um para com não por na nas ao se são mais como seu sua pelo pela foi e",
    "ca": "el la els les de i que és amb una un per dels als aquest aquesta són més però",
    "ro": "și şi de la în cu este sunt pe care un pentru din nu mai sau să se acest fost ale",
    "de": "der die das und ist nicht ein eine einen den dem des mit von zu für auf im sich wird werden sind auch oder",
    "nl": "de het een en van dat niet zijn voor op met te wordt worden aan ook bij naar deze je er",
    "sv": "och att det som är en ett på för med av inte den till har de om kan från eller",
    "da": "og det som er en et på med af ikke den til har de om kan fra eller blev efter være",
    "no": "og det som er en et på med av ikke den til har de om kan fra eller ble etter være å",
    "fi": "ja ei että se ovat oli kun tai mutta myös joka jos kanssa voi tämä sekä ole",
    "hu": "az és hogy nem egy van meg vagy csak már ez mint volt kell",
    "tr": "ve bir bu için ile olarak veya daha çok gibi olan değil her sonra",
    "id": "yang dan di untuk dengan ini itu dari tidak pada adalah akan ke dalam atau",
    "cs": "je se na že pro jsou nebo jako při také který která které není být",
    "pl": "się nie na że jest oraz dla przez jak są od po lub w z",
}


@cache
def _languages_of() -> dict[str, list[str]]:
    languages: dict[str, list[str]] = {}
    for language, words in _WORDS.items():
        for word in words.split():
            languages.setdefault(word, []).append(language)
    return languages


def votes(text: str) -> list[tuple[str, int]]:
    """For each language, how many of its small words the text holds, each counted once. The most come first."""
    languages = _languages_of()
    found = sorted(languages.keys() & text.lower().split())
    return Counter([language for word in found for language in languages[word]]).most_common()
