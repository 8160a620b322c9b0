"""Does a month word that means two months give the right date or none?"""

from datetime import UTC, datetime

import pytest
from support.ftp_index import everything, listing_of

from scova.sources.trees.ftp.listings import style

RARE = {
    "ht_HT": "jan fev mas avr me jen jiy out sep okt nov des",
    "mfe_MU": "zan fev mar avr me zin zil out sep okt nov des",
    "be_BY@latin": "Stu Lut Sak Kra Maj Čer Lip Žni Vie Kas Lis Śni",
    "bi_VU": "Jan Feb Maj Epr Mei Jun Jul Ogs Sep Okt Nov Dis",
    "st_ZA": "Phe Hla TlH Mme Mot Jan Upu Pha Leo Mph Pud Tsh",
}
COMMON = {
    "pt_BR": "jan fev mar abr mai jun jul ago set out nov dez",
    "tr_TR": "Oca Şub Mar Nis May Haz Tem Ağu Eyl Eki Kas Ara",
    "sv_SE": "jan feb mar apr maj jun jul aug sep okt nov dec",
    "C": "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
}


def months_read(imported, words):
    """The month that was read for each word, in order."""
    index = imported(listing_of(*((f"{place:02}", 1, f"{word}  5  2019") for place, word in enumerate(words))))
    hits = sorted(everything(index), key=lambda hit: hit.title)
    return [hit.modified and datetime.fromtimestamp(hit.modified, UTC).month for hit in hits]


@pytest.mark.parametrize("locale", RARE)
def test_a_rare_language_gets_no_wrong_month(imported, locale):
    months = months_read(imported, RARE[locale].split())
    assert len(months) == 12
    assert [(right, read) for right, read in enumerate(months, 1) if read not in (right, None)] == []


@pytest.mark.parametrize("locale", COMMON)
def test_a_common_language_keeps_the_word_that_it_shares(imported, locale):
    assert months_read(imported, COMMON[locale].split()) == list(range(1, 13))


@pytest.mark.parametrize(
    ("words", "first"), [("out out out abr", 10), ("out out out sep", None), ("Jan Jan Jan Phe", None)]
)
def test_a_word_late_in_the_listing_tells_its_language(imported, monkeypatch, words, first):
    monkeypatch.setattr(style, "_EVIDENCE_BYTES", 100)
    assert months_read(imported, words.split())[0] == first
