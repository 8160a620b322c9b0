"""Is a passage that is marked with another language stemmed as that language?"""

import pytest
from support.shelf import Shelf, highlighted, page


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    pages = {
        "quote": page('<p>The sign says <q lang="fr-CA">les chevaux <b>mangeaient</b></q> and cats are running.'),
        "unmarked": page("<p>The sign says les chevaux mangeaient and so on."),
        "both": page('<p>A cheval glass. <p xml:lang="fr">Deux chevaux.'),
        "french": page("<p>Le cheval et <i lang=en>running shoes</i>, <i lang=tlh>qapla</i>", lang="fr"),
        "menu": '<html lang=en><nav><a href=/ lang=de>Häuser</a></nav><main><p lang="">Our houses are open.</main>',
    }
    return Shelf(tmp_path_factory.mktemp("marked")).add(pages)


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("cheval", {"quote", "both", "french"}),
        ("manger cat", {"quote"}),
        ("run shoe", {"french"}),
        ("chevaux", {"quote", "unmarked", "both", "french"}),
        ("manger in:all", {"quote"}),
        ("sign -cheval", {"unmarked"}),
        ('"cheval"', {"both", "french"}),
        ("qapla", {"french"}),
        ("haus", set()),
    ],
)
def test_stems_follow_the_marks(shelf, query, names):
    assert shelf.found(query) == names


def test_each_form_is_highlighted_once(shelf):
    assert highlighted(shelf.hit("cheval", "both")) == ["cheval", "chevaux"]
    assert highlighted(shelf.hit("chevaux", "quote")) == ["chevaux"]
