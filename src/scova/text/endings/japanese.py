"""Which kana of a Japanese query only inflect a word?

Pages are indexed by character, so it is enough to leave them out of the query: 食べ is found in 食べる and 食べました.
"""

import re
from collections.abc import Iterable, Iterator

_PARTICLE = "から|まで|より|[のをにはがとでへもや]"
_AUXILIARY = (
    "ま(?:す|した|せん|しょう|して)|です|でした|な(?:い|く|かった|ければ)|た(?:い|く|かった|ら|り)?|てい?|いる|い(?=[また])"
    "|ら?れ(?:る|ば)?|さ?せる?|よう|ず"
)
_INFLECTION = (
    "す(?:る|れば)|できる?|[っいん][たてだで]|[えけげせてねべめれ]ば|[おこごそとのぼもろ]う|かった|[うくぐすつぬぶむる]"
    "|[いきぎしちにびみり]|[わかがさたなばまら](?=な[いかくけ]|[れせず])|な|だ(?:った)?"
)
_ENDING = (
    f"(?:(?:{_INFLECTION})(?:{_AUXILIARY}){{0,4}}|(?:{_AUXILIARY}){{1,4}})(?:こと|ため)?(?:{_PARTICLE}|です|か){{0,3}}"
)
_ONLY_PARTICLES = re.compile(f"(?:{_PARTICLE}|です|か){{1,3}}")
# After a kanji, a kana or two may belong to the word and never change: the わ of 変わる.
_AFTER_KANJI = re.compile(f"(?![のをにはへで])(.{{0,2}}?){_ENDING}")
_LEADING_PARTICLE = re.compile("(?:から|まで|[にでと][はも]|[のをにはがとでへ])(?=..)")
# A word in kana alone may be a noun, so only what a noun hardly ends in is taken off.
_OF_KANA_WORD = re.compile(
    "(?<=..)(?:[いきぎしちびみり]?ま(?:す|した|せん|しょう)か?|です|っ[たて]|[さし]?(?:ている|てい|れる|れた)|す?る)$"
)
_HIRAGANA = re.compile("[\u3041-\u3096]+")
# Writers differ on the long vowel at the end of a longer loan word: サーバー, サーバ.
_LONG_LAST_VOWEL = re.compile("(?<=[\u30a1-\u30fc\uff66-\uff9f]{3})[ーｰ]$")


def without_inflection(pieces: Iterable[tuple[str, bool]]) -> Iterator[tuple[str, bool]]:
    """The `dictionary.pieces` of a query, shortened to what every form of its words has."""
    held = ("", False)
    for piece, is_word in pieces:
        before = held[0]
        if not (is_word and _HIRAGANA.fullmatch(piece)):
            piece = _LONG_LAST_VOWEL.sub("", piece)
        elif before and _ONLY_PARTICLES.fullmatch(piece):
            pass
        elif before and (inflected := _AFTER_KANJI.fullmatch(piece)) and (before[-1] >= "\u3400" or not inflected[1]):
            yield before + inflected[1], held[1]
            held = ("", False)
            continue
        else:
            if before and (particle := _LEADING_PARTICLE.match(piece)):
                yield held
                held, piece = (particle[0], True), piece[particle.end() :]
            piece = _OF_KANA_WORD.sub("", piece)
        if held[0]:
            yield held
        held = piece, is_word
    if held[0]:
        yield held
