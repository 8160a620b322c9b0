"""Which words of a question ask, and so say nothing of its answer?

Pages seldom hold them, so their rarity alone would make them count most. They weigh less, but must still match.
"""

from scova.text.fold import fold_text

_BY_LANGUAGE = {
    "en": "how what when where which who whom whose why",
    "it": "che chi come cosa cos dove perché qual quale quali quando quanta quante quanti quanto",
    "fr": "combien comment pourquoi quand quel quelle quelles quels quoi",
    "es": "cómo cuál cuáles cuándo cuánta cuántas cuánto cuántos dónde quién quiénes",
    "de": "wann warum welche welchem welchen welcher welches wer wie wieso wo",
    "zh": "什么 为什么 哪 哪个 哪些 哪里 哪一 多少 如何 怎么 怎样 谁 何 吗 呢",
}

QUESTION_WORDS = frozenset(fold_text(" ".join(_BY_LANGUAGE.values())).split())
