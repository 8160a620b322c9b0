"""Are the things used lately kept, and no more than twice a generation of them?"""

from hypothesis import given
from hypothesis import strategies as st

from scova.columns.recent import Recent


@given(st.lists(st.integers(1, 30), max_size=80))
def test_what_is_kept_is_right_bounded_and_holds_the_latest(keys):
    recent = Recent(40)
    for key in keys:
        if (found := recent.get(key)) is None:
            found = recent.add(key, str(key), key)
        assert found == recent.get(key) == str(key)
        assert sum(size for generation in (recent._young, recent._old) for _, size in generation.values()) <= 80


def test_a_thing_in_use_outlasts_many_others():
    recent = Recent(10)
    recent.add("tea", "green", 1)
    for number in range(100):
        recent.add(number, number, 3)
        assert recent.get("tea") == "green"
    assert recent.get(0) is None
