"""Does the right page still come first? Each floor is just under today's score: raise it when the ranking gains."""

import pytest
from support.college import college, judged, mean_reciprocal_rank


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    shelf = college(tmp_path_factory.mktemp("college"))
    with shelf.index:
        yield shelf


@pytest.mark.parametrize(("queries", "floor"), [("own-terms", 0.99), ("own-words", 0.81)])
def test_right_pages_rank_high(shelf, queries, floor):
    assert mean_reciprocal_rank(shelf, judged(queries)) >= floor
