import pytest

from phasewatch import InputError
from phasewatch.model.classes import Classes, Leaf

LEAVES = [
    Leaf(30, 30, {"fcc": 30, "melt": 0}),
    Leaf(20, 20, {"fcc": 19, "melt": 1}),
    Leaf(40, 0, {"fcc": 0, "melt": 40}),
    Leaf(10, 0, {"fcc": 5, "melt": 5}),
]
CLASSES = Classes.from_groups(range(4), LEAVES, [(0, 1), (2, 3), (0, 2)])


def test_clusters_are_named_after_their_majority_input():
    assert [CLASSES.names[label] for label in CLASSES.of_leaf] == ["fcc", "fcc_2", "melt", "cluster_4"]


def test_the_hierarchy_can_be_cut_coarser_and_finer_again():
    two_classes = CLASSES.cut(2)
    assert (two_classes.names, two_classes.ordered, two_classes.of_leaf) == (
        ("fcc", "melt"),
        (True, False),
        (0, 0, 1, 1),
    )
    assert two_classes.cut(4) == CLASSES
    with pytest.raises(InputError, match="1 to 4 classes"):
        CLASSES.cut(5)


def test_equal_names_merge_classes_and_unknown_removes_one():
    edited = CLASSES.with_names({"fcc_2": "fcc", "melt": "unknown"})
    assert (edited.names, edited.of_leaf) == (("fcc", "cluster_4"), (0, 0, -1, 1))
    assert edited.cut(1).of_leaf == (0, 0, -1, 0)  # the hierarchy still includes the removed leaf


def test_ordered_is_measured_and_independent_of_the_name():
    assert (
        CLASSES.with_names({"fcc": "hot glass", "melt": "crystal"}).ordered
        == CLASSES.ordered
        == (True, False, True, False)
    )
    assert CLASSES.with_ordered({"melt": True}).with_names({"fcc": "A1"}).ordered[CLASSES.index("melt")]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"hcp": "x"}, "no class 'hcp'; its classes are fcc"),
        ({"fcc": "a\x1b[2J"}, "printable"),
        ({"fcc": "x" * 65}, "64"),
        (dict.fromkeys(CLASSES.names, "unknown"), "1 to 127 classes"),
    ],
)
def test_an_invalid_renaming_is_rejected(change, cause):
    with pytest.raises(InputError, match=cause):
        CLASSES.with_names(change)
