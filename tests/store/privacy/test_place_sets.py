"""Does a set of places find what comparing with each of them does?"""

import random

from scova.store.privacy.place_sets import PlaceSet, is_in


def test_it_agrees_with_comparing_every_place():
    chooser = random.Random(0)

    def place():
        names = chooser.choices([b"a/", b"A/", b"ab/", b"a", b"\xff/"], k=chooser.randrange(4))
        return chooser.choice([b"smb://x/", b"file:///", b"//x/"]) + b"".join(names)

    places = {place() for _ in range(120)}
    known = PlaceSet(places)
    for asked in (place() for _ in range(300)):
        assert sorted(known.inside(asked)) == sorted(it for it in places if is_in(it, asked))
        assert sorted(known.around(asked)) == sorted(it for it in places if is_in(asked, it))
