"""Does a segment give back exactly what was packed, and never an answer from a damaged block?"""

import dataclasses
import os
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scova
from scova.columns.checked import BLOCK_BITS
from scova.columns.spans import intern_spans
from scova.columns.strings import Strings
from scova.errors import DamagedFileError
from scova.index.parsed.tokens import Tokens
from scova.index.postings.places import as_places, as_steps
from scova.index.postings.token_roles import TokenRoles
from scova.index.stored.excerpts import Excerpts
from scova.index.stored.text import SHARED_ROWS, pack_text
from scova.index.stored.vocabulary import build_vocabulary
from scova.text.tokens import tokenize


def assert_text_comes_back(text, chance):
    data = np.frombuffer(text.encode(), np.uint8)
    starts, ends = tokenize(data)
    form, firsts = intern_spans(data, starts, ends)
    vocabulary, numbers = build_vocabulary(Strings.from_spans(data, starts[firsts], ends[firsts]))
    lengths, nothing = (ends - starts).astype(np.uint8), np.empty(0, np.int32)
    tokens = Tokens(starts.astype(np.int32), lengths, form, np.zeros_like(lengths), nothing, nothing)
    packed = pack_text(data, tokens, numbers)

    whole, own_starts, own_lengths, own_forms, _ = packed.unpack(vocabulary.forms)
    assert (whole.tobytes(), own_starts.tolist(), own_lengths.tolist()) == (data.tobytes(), [*starts], [*lengths])
    assert own_forms.tolist() == numbers[form].tolist()
    excerpts = Excerpts(packed, vocabulary)
    some = np.array(sorted(chance.sample(range(len(starts)), min(len(starts), 40))), np.int64)
    assert packed.ends(some).tolist() == ends[some].tolist() == packed.all_ends()[some].tolist()
    assert [excerpts.span(token) for token in some.tolist()] == list(zip(starts[some], ends[some], strict=True))
    for start in chance.sample(range(len(data)), min(len(data), 40)):
        end = min(start + chance.randrange(300), len(data))
        assert excerpts.between(start, end) == data[start:end].tobytes()
        assert excerpts.token_from(start) == starts.searchsorted(start)
    return packed


@given(st.lists(st.sampled_from([*"aB9_ .\né茶\u0301😀", "tea ", "Tea", " -- ", "é" * 130]), max_size=80), st.randoms())
def test_any_text_comes_back(pieces, chance):
    assert_text_comes_back("".join(pieces), chance)


def test_a_text_with_more_pieces_than_codes_comes_back():
    chance = random.Random(1)
    words = [f"w{chance.randrange(10 ** chance.randint(1, 7))}{chance.choice('  ,.')}" for _ in range(200_000)]
    words += [f"x{number} " for number in range(600)]  # Whole stretches of rare ones.
    assert len(assert_text_comes_back("".join(words), chance).row_form) > SHARED_ROWS + 10_000


def test_the_words_of_many_positions_are_those_of_the_text(site):
    chance = random.Random(3)
    words = [f"w{chance.randrange(10 ** chance.randint(1, 7))}" for _ in range(170_000)]
    site.page("/long", " ".join(word.upper() if chance.random() < 0.2 else word for word in words))
    (segment,) = site.crawl().snapshot().segments
    assert len(segment.body.text.row_form) > SHARED_ROWS
    found = segment.positions.words.take(segment.positions.words_at(np.arange(segment.positions.token_count)))
    assert found.tolist()[: len(words)] == words


ways = st.integers(0, 5) | st.integers(2040, 2055) | st.integers(0, 9_000_000) | st.just(2047 * 2048)


@given(
    st.lists(
        st.lists(st.tuples(ways, st.sampled_from([1, 2, 11, 17, 27])), min_size=1, max_size=3), min_size=1, max_size=4
    )
)
def test_places_come_back_however_far_apart(pages):
    places, firsts, page_starts, position = [], [], [], 0
    for page in pages:
        firsts.append(len(places))
        page_starts.append(position := position // 2)  # Another term's list begins on an earlier page.
        places += [(position := position + way) << 5 | role for way, role in page]
    steps, counts = as_steps(np.array(places, np.uint32), np.array(firsts), np.array(page_starts))
    decoded, bounds = as_places(steps, counts, np.array(page_starts))
    assert (decoded.tolist(), bounds.tolist()) == (places, [*firsts, len(places)])


@given(st.lists(st.integers(0, 27), max_size=50))
def test_roles_come_back(roles):
    stored = TokenRoles.of(np.array(roles, np.uint8))
    assert stored.at(np.arange(len(roles))).tolist() == roles == list(map(stored.item, range(len(roles))))


QUERIES = ["w7", "w1 w2 w3", '"w1 w0"', "*99*", "w123*", "w77777", "h2:w5", "w1w0", '"w2, w1"', "green tea lessons"]


def answers(folder, hide_the_change=lambda: None):
    questions = [lambda index, query=query: dataclasses.replace(index.search(query), took_ms=0) for query in QUERIES]
    questions += [lambda index: index.complete("w1 w2"), lambda index: index.select("h2:contains(w3)").matches]
    for ask in questions:
        hide_the_change()  # Naming a file touches it, and then all of it would be verified.
        with scova.Index(folder) as index:
            try:
                yield ask(index)
            except DamagedFileError:
                yield "named"


@pytest.mark.parametrize("kind", ["body", "weights"])
def test_a_decayed_block_is_named_or_not_needed(site, kind):
    chance = random.Random(2)

    def words(count):
        return "".join(
            f"w{chance.randrange(10 ** chance.randint(1, 5))}{chance.choice([' ', ', '])}" for _ in range(count)
        )

    for number in range(200):
        site.page(f"/{number}", f"<title>{words(3)}</title><h2 id=a>{words(3)}</h2><p>{words(300)} green tea")
    folder = site.crawl().folder
    (path,) = folder.rglob(f"{kind}-*")
    sound, before, right, outcomes = path.read_bytes(), path.stat(), list(answers(folder)), set()
    for start in range(64, len(sound), 1 << BLOCK_BITS):
        decayed = np.frombuffer(sound, np.uint8).copy()
        decayed[start : start + (1 << BLOCK_BITS)] ^= 1
        path.unlink()
        path.write_bytes(decayed.data)
        found = answers(folder, lambda: os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns)))
        for answer, expected in zip(found, right, strict=True):
            assert answer in ("named", expected), start
            outcomes.add(answer == "named")
    assert outcomes == {True, False}
