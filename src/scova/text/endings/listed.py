"""What are the stems in a language that Snowball lacks? A word loses the longest listed endings that leave enough.

They are those of nouns and adjectives, and the commonest of verbs. Two may go, since a stem can look like an ending.
"""

import re
from collections.abc import Sequence
from functools import cache

from scova.text.fold import fold_text

ENDINGS = {
    "be": "а е і о у ы ь ю я ай ам ах аў ая ае ей оў ом ою ую ыя ія ым ім ых іх ям ях яў ага ога аму ому амі ямі ымі"
    " імі аць іць ыць",
    "bg": "а е и о я ь ът ят та то те ия ии ие ата ята ото ето ите ият ията иите ието ове еве овете евете ам ат ах"
    " ал ала али аме ате",
    "bn": "ে র ের য় তে কে রা েরা দের টি টা টির টার টিতে টিকে গুলি গুলো গুলির গুলোর গুলিতে গুলোতে গুলিকে য়ের সমূহ",
    "he": "ה ת י ים ות ית יים יות",
    "lv": "a e i o s š u ai am as ām ās em es ēm ēs ie im is os us iem ais ajā ajai ajam ajos ajās ajām ajiem",
    "mk": "а е и о от та то те ата ото ето ите ови еви овите евите ња њата ње њето ам аш ат аме ате",
    "sk": "a e i o u y ou om ov ej ia ie iu ii ií mi ám ách och ami iam iach ého ému ých ým ými ieho iemu ích ím ími"
    " ovi ovia iou iami ať iť",
    "sl": "a e i o u ah am em ev ih im om ov ama ami ega emu ema ima imi oma ovi ove ati iti eti ite ete",
    "uk": "а е є и і й о у ь ю я ам ах ев ей ем єм ею єю ий ій им ім их іх ів ом ою ої ям ях ами ями ими іми еві ові"
    " ого ому ього ьому увати ться ють ть",
}
# How many letters must stay, and endings may go. Hebrew writes few vowels, and a Bengali letter is a syllable.
_LIMITS = {"he": (3, 1), "bn": (2, 2)}


def stems(words: Sequence[str], language: str) -> list[str]:
    return _pattern(language).sub(r"\1", "\n".join(words)).split("\n")


@cache
def _pattern(language: str) -> re.Pattern[str]:
    endings = "|".join(fold_text(ENDINGS[language]).split())
    least_letters, most_endings = _LIMITS.get(language, (3, 2))
    return re.compile(f"^(.{{{least_letters},}}?)(?:{endings}){{1,{most_endings}}}$", re.MULTILINE)
