"""Which words of a question ask, and so say nothing of its answer?

Pages seldom hold them, so their rarity alone would make them count most. They weigh less, but must still match.
"""

# Written as they fold. A language is named as its stemmer is, and "" stands for words that ask on any page.
_BY_LANGUAGE = {
    "en": "how what when where which who whom whose why",
    "it": "che chi come cosa cos dove perche qual quale quali quando quanta quante quanti quanto",
    "fr": "combien comment pourquoi quand quel quelle quelles quels quoi",
    "es": "como cual cuales cuando cuanta cuantas cuanto cuantos donde quien quienes",
    "de": "wann warum welche welchem welchen welcher welches wer wie wieso wo",
    "": "什么 为什么 哪 哪个 哪些 哪里 哪一 多少 如何 怎么 怎样 谁 何 吗 呢",
}

QUESTION_WORDS = {word: language for language, words in _BY_LANGUAGE.items() for word in words.split()}
