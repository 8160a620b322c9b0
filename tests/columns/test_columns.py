"""Do the array tools agree with plain Python, and do column files notice damage?"""

import os
import shutil
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scova.columns.checked import Checked, Later
from scova.columns.compressed import CompressedInts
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


def decay(path, place):
    before = path.stat()
    flip(path, place)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("read", [verify_columns, lambda path: map_columns(path, Sample)])
@pytest.mark.parametrize("place", [900, 24, 31, -5])
def test_silent_decay_is_found(file, read, place):
    decay(file, place)
    with pytest.raises(DamagedFileError):
        read(file)


@dataclass(frozen=True)
class Large:
    numbers: Checked
    rest: Later[Sample]


@pytest.mark.parametrize(
    "read",
    [
        lambda numbers: numbers.item(50_000),
        lambda numbers: numbers.between(40_000, 50_001),
        lambda numbers: numbers.take(np.array([3, 50_000])),
        lambda numbers: numbers.take(np.arange(1000, 60_000, 100)),
        lambda numbers: numbers.whole(),
    ],
)
def test_a_damaged_block_is_named_when_it_is_read_and_not_before(tmp_path, read):
    path = tmp_path / "large"
    write_columns(path, Large(Checked(np.arange(100_000)), Later.of(Sample(np.arange(5), Strings.of(["tè"]), ""))))
    decay(path, 64 + 8 * 50_000)
    large = map_columns(path, Large)
    assert (large.numbers.item(7), large.rest.value.names[0]) == (7, "tè")
    verify_columns(path, thorough=False)
    with pytest.raises(DamagedFileError, match="large"):
        read(large.numbers)
    with pytest.raises(DamagedFileError):
        verify_columns(path, thorough=False)


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs Linux")
def test_a_mapped_file_is_not_kept_open_and_goes_with_its_last_array(file):
    def is_mapped():
        with open("/proc/self/maps") as maps:
            return str(file) in maps.read()

    numbers = map_columns(file, Sample).numbers
    assert str(file) not in [os.path.realpath(f"/proc/self/fd/{it}") for it in os.listdir("/proc/self/fd")]
    assert is_mapped() and numbers[499] == 499
    del numbers
    assert not is_mapped()


@given(st.lists(st.integers(-3, 300) | st.integers(-(2**31), 2**31 - 1)), st.booleans())
def test_compressed_numbers_come_back(numbers, as_steps):
    assert CompressedInts.of(np.array(numbers, np.int64), as_steps=as_steps).decode().tolist() == numbers


def test_a_file_of_another_layout_is_not_called_damaged(file):
    @dataclass(frozen=True)
    class WithOneMore(Sample):
        more: int = 0

    with pytest.raises(OutdatedIndexError):
        map_columns(file, WithOneMore)
    flip(file, 8)
    with pytest.raises(OutdatedIndexError):
        map_columns(file, Sample)
