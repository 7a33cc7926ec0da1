"""Which of the source's classes goes with which of the target's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shda import InputError
from shda.jobs.pairing import pair_classes
from shda.jobs.universal_protocol import resolve_split
from shda.planning.steps import Classes


def paired(source, target, **how):
    index, by_position = pair_classes(source.split(), target.split(), Classes(**how))
    return index.tolist(), by_position


def test_by_name_or_else_by_position():
    assert paired("cat dog eel", "cat eel") == ([0, -1, 1], {})
    assert paired("1 2 3", "cat eel") == ([0, 1, -1], {"1": "cat", "2": "eel"})
    assert paired("1 2 3", "0 1 2") == ([0, 1, 2], {"1": "0", "2": "1", "3": "2"})
    assert paired("1 2 3", "2 3 7", by_position=True) == ([0, 1, 2], {})


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("ant bee cat dog", "Bee cat dog"),
        ("bee cat", "Bee Cat"),
        ("back_pack mug", "backpack cup"),
        ("ant cat dog", "cat dog eel"),
        ("1 2 3 4", "2 3 5"),
    ],
)
def test_names_that_partly_agree_are_refused(source, target):
    with pytest.raises(InputError, match="class_pairs"):
        paired(source, target)


def test_the_config_may_state_the_pairs():
    assert paired("ant bee cat dog", "Bee cat dog", pairs={"bee": "Bee"}) == ([-1, 0, 1, 2], {})
    with pytest.raises(InputError, match="source class in class_pairs 'be'"):
        paired("bee cat", "Bee cat", pairs={"be": "Bee"})


@given(st.permutations("abcdef"), st.integers(2, 6))
def test_a_shared_name_always_meets_itself(source, count):
    target = sorted(source)[:count]
    index, _ = pair_classes(list(source), target, Classes())
    assert [target[i] for i in index if i >= 0] == [name for name in source if name in target]


def test_class_splits_by_name_number_and_rest():
    split = {"common": 2, "source_private": ["a"], "target_private": None}
    assert resolve_split(split, list("abcd"), list("abcef")) == (["b", "c"], ["a"], ["e", "f"])
    with pytest.raises(InputError, match=r"classes \['z'\] are not in the source"):
        resolve_split(split | {"source_private": ["z"]}, list("abcd"), list("abcef"))
    with pytest.raises(InputError, match="twice"):
        resolve_split(split | {"common": ["a"]}, list("abcd"), list("abcef"))
