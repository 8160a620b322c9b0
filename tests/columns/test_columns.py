"""Do the array tools agree with plain Python, and do column files notice damage?"""

import os
import shutil
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scova.columns.files import map_columns, verify_columns, write_columns
from scova.columns.layout import OutdatedIndexError
from scova.columns.spans import gathered, group
from scova.columns.strings import Strings
from scova.errors import DamagedFileError
from scova.text.tokens import split_tokens, tokenize


@dataclass(frozen=True)
class Sample:
    numbers: np.ndarray
    names: Strings
    note: str


@pytest.fixture
def file(tmp_path):
    write_columns(tmp_path / "sample", Sample(np.arange(500), Strings.of(["tè", ""]), "note"))
    return tmp_path / "sample"


def flip(path, place):
    data = bytearray(path.read_bytes())
    data[place] ^= 2
    path.write_bytes(data)


@given(st.lists(st.text("ab茶", max_size=3) | st.text("ab", min_size=7, max_size=20), max_size=300))
def test_distinct_strings_are_numbered_in_order_of_appearance(strings):
    distinct, numbers = Strings.of(strings).distinct()
    assert distinct.tolist() == list(dict.fromkeys(strings))
    assert [distinct[number] for number in numbers] == strings


@pytest.mark.parametrize("longest", [3, 40, 400])
def test_gathered_spans_are_their_slices_end_to_end(longest):
    random = np.random.default_rng(longest)
    data = random.integers(0, 256, 10_000, np.uint8)
    starts = np.append(random.integers(0, len(data), 9000), np.arange(len(data) - 70, len(data)))
    random.shuffle(starts)
    lengths = np.minimum(random.integers(0, longest + 1, len(starts)), len(data) - starts)
    expected = b"".join(data[start : start + length].tobytes() for start, length in zip(starts, lengths, strict=True))
    assert gathered(data, starts, lengths).tobytes() == expected


def test_the_hash_that_stored_files_hold_does_not_change():
    assert Strings.of(["tea", "https://site.test/a-longer-string"]).hashes().tolist() == [
        13113162580917285822,
        1551860465764914041,
    ]


@pytest.mark.parametrize("count", [5, 70_000])
def test_groups_keep_their_places_in_order(count):
    values = np.random.default_rng(1).integers(count - 5, count, 200)
    places, offsets = group(values, count)
    for value in range(count - 5, count):
        assert places[offsets[value] : offsets[value + 1]].tolist() == np.flatnonzero(values == value).tolist()


@given(st.lists(st.sampled_from([*"aZ9_ .@[`{é茶のー\u0301\uff9eｶ😀𠀀한²", "é" * 130]), max_size=20).map("".join))
def test_bulk_tokens_agree_with_those_of_a_query(text):
    data = np.frombuffer(text.encode(), np.uint8)
    assert Strings.from_spans(data, *tokenize(data)).tolist() == split_tokens(text)


def test_a_file_comes_back_whole_from_a_copy(file):
    sample = map_columns(shutil.copy(file, file.with_name("copy")), Sample)
    assert (sample.numbers.tolist(), sample.names.tolist(), sample.note) == (list(range(500)), ["tè", ""], "note")


@pytest.mark.parametrize("harm", [lambda path: flip(path, 900), lambda path: os.truncate(path, 900), os.remove])
def test_a_changed_file_is_refused(file, harm):
    harm(file)
    with pytest.raises(DamagedFileError, match="scova reindex"):
        map_columns(file, Sample)


def test_silent_decay_is_found_by_verifying(file):
    before = file.stat()
    flip(file, 900)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(DamagedFileError):
        verify_columns(file)


def test_a_file_of_another_layout_is_not_called_damaged(file):
    @dataclass(frozen=True)
    class WithOneMore(Sample):
        more: int = 0

    with pytest.raises(OutdatedIndexError):
        map_columns(file, WithOneMore)
    flip(file, 8)
    with pytest.raises(OutdatedIndexError):
        map_columns(file, Sample)
