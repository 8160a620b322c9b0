"""Do the routes that only large indexes take agree with the plain ones?"""

import numpy as np
import pytest

from scova.search.ranking.order import best_first
from scova.search.retrievers.words.page_sets import among, shared, union

SIZE = 20_000
COUNTS = (0, 1, 20, 700, 15_000)


@pytest.mark.parametrize("ours", COUNTS)
@pytest.mark.parametrize("theirs", COUNTS)
def test_page_sets_agree_with_sets(ours, theirs):
    chance = np.random.default_rng(ours + theirs)
    pages, others = (np.sort(chance.choice(min(3 * max(ours, theirs), SIZE), n, replace=False)) for n in (ours, theirs))
    both = sorted({*pages.tolist()} & {*others.tolist()})
    assert pages[among(pages, others, SIZE)].tolist() == both
    assert pages[shared(pages, others, SIZE)].tolist() == both
    assert union([pages, others], SIZE).tolist() == sorted({*pages.tolist(), *others.tolist()})


@pytest.mark.parametrize("length", COUNTS)
@pytest.mark.parametrize("count", [0, 1, 12, 100])
def test_the_best_scores_are_those_that_sorting_gives(length, count):
    scores = np.random.default_rng(length).random(length)
    assert best_first(scores, count).tolist() == np.argsort(-scores)[:count].tolist()
