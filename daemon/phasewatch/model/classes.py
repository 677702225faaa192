"""A model's classes, and the leaves from which they are merged.

The classifier scores leaves, such as the components of a mixture. A class is a set of leaves, so classes can be
split, merged or renamed without refitting.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Annotated, ClassVar

import msgspec
from msgspec import Meta

from phasewatch.model.parts import MAX_WIDTH
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.labels import MAX_CLASSES, UNKNOWN
from phasewatch_schemas.training import ClassDescription

MAX_NAME_LENGTH = 64
NO_CLASS = "unknown"  # training frames with this name are negative examples

Weight = Annotated[float, Meta(ge=0, le=1e15)]


class Leaf(msgspec.Struct, frozen=True):
    """Weighted counts of the training particles of one leaf."""

    size: Weight
    crystalline: Weight  # particles with measured crystalline order
    named: dict[str, Weight]  # particles by the name of their training input
    description: ClassDescription | None = None

    @property
    def is_ordered(self) -> bool:
        """Whether most of the particles are crystalline."""
        return self.crystalline > self.size / 2

    @property
    def majority_name(self) -> str:
        """The input name of most of the particles; empty if there is none."""
        return next((name for name, count in self.named.items() if count > self.size / 2 and name != NO_CLASS), "")


class Classes(msgspec.Struct, frozen=True):
    """The class table of a structure model. Methods return modified copies."""

    HEADER: ClassVar = "Class", "Ordered", "Of training"

    names: tuple[str, ...]
    ordered: tuple[bool, ...]
    of_leaf: tuple[int, ...]  # each leaf's class index, or UNKNOWN
    leaves: Annotated[tuple[Leaf, ...], Meta(max_length=MAX_WIDTH)]
    merges: Annotated[tuple[tuple[int, int], ...], Meta(max_length=MAX_WIDTH)]  # pairs of leaves, closest first

    def __post_init__(self) -> None:
        if not 1 <= len(self.names) <= MAX_CLASSES:
            raise InputError(f"a model must have 1 to {MAX_CLASSES} classes, not {len(self.names)}")
        for name in self.names:
            check_name(name)
        if NO_CLASS in self.names or len(set(self.names)) < len(self.names):
            raise InputError(f"class names must differ from each other and from {NO_CLASS!r}: {', '.join(self.names)}")
        lengths_match = len(self.ordered) == len(self.names) and len(self.of_leaf) == len(self.leaves)
        if not lengths_match or set(self.of_leaf) - {UNKNOWN} != set(range(len(self.names))):
            raise InputError("the model's classes and leaves do not match")
        if not all(0 <= leaf < len(self.leaves) for pair in self.merges for leaf in pair):
            raise InputError("the model's merges refer to a leaf that does not exist")

    @classmethod
    def from_groups(cls, groups: Sequence[int], leaves: Sequence[Leaf], merges: Iterable[tuple[int, int]]) -> Classes:
        """Create one class per group, named after most of its training particles or else by its rank in size.

        Parameters
        ----------
        groups
            For each leaf, the identifier of its group, or UNKNOWN.
        leaves
            The training counts of each leaf.
        merges
            The hierarchy, as pairs of leaf indices from the first merge to the last.
        """
        totals = {group: sum_leaves(leaves, groups, group) for group in groups if group != UNKNOWN}
        by_size = sorted(totals, key=lambda group: -totals[group].size)
        names: dict[int, str] = {}
        for rank, group in enumerate(by_size, 1):
            name = totals[group].majority_name
            numbered = (f"{name[: MAX_NAME_LENGTH - 4]}_{n}" for n in range(2, 2 * MAX_WIDTH))
            candidates = (name, *numbered) if name else (f"cluster_{n}" for n in range(rank, rank + MAX_WIDTH))
            names[group] = next(candidate for candidate in candidates if candidate not in names.values())
        inputs = list(dict.fromkeys(name for leaf in leaves for name in leaf.named))
        order = sorted(by_size, key=lambda group: [*inputs, names[group]].index(names[group]))
        return cls(
            tuple(names[group] for group in order),
            tuple(totals[group].is_ordered for group in order),
            tuple(UNKNOWN if group == UNKNOWN else order.index(group) for group in groups),
            tuple(leaves),
            tuple(merges),
        )

    @property
    def max_class_count(self) -> int:
        """The largest `count` that `cut` accepts."""
        return min(sum(label != UNKNOWN for label in self.of_leaf), MAX_CLASSES)

    def sum_by_class(self) -> list[Leaf]:
        """Return the training counts of each class."""
        return [sum_leaves(self.leaves, self.of_leaf, index) for index in range(len(self.names))]

    def format_rows(self) -> list[tuple[str, str, str]]:
        """Return one table row per class, with the columns of HEADER."""
        sizes = [counts.size for counts in self.sum_by_class()]
        rows = zip(self.names, self.ordered, sizes, strict=True)
        return [(name, "yes" if ordered else "no", f"{size / (sum(sizes) or 1):.1%}") for name, ordered, size in rows]

    def match_names(self, pattern: str) -> list[str]:
        """Return the class names that match the glob `pattern`. Raises InputError if there is none."""
        matches = [name for name in self.names if fnmatchcase(name, pattern)]
        return matches if matches and pattern not in self.names else [self.names[self.index(pattern)]]

    def index(self, name: str) -> int:
        """Return the label of the class `name`. Raises InputError if there is none."""
        if name not in self.names:
            raise InputError(f"the model has no class {name!r}; its classes are {', '.join(self.names)}")
        return self.names.index(name)

    def cut(self, count: int) -> Classes:
        """Return the classes that result from cutting the hierarchy into `count` groups."""
        if not 1 <= count <= self.max_class_count:
            raise InputError(f"the model can be cut into 1 to {self.max_class_count} classes, not {count}")
        is_known = [label != UNKNOWN for label in self.of_leaf]
        return self.from_groups(cut_hierarchy(is_known, self.merges, count), self.leaves, self.merges)

    def with_names(self, new_names: Mapping[str, str]) -> Classes:
        """Apply `new_names`, keyed by old name. Classes with equal names merge, and `unknown` removes a class."""
        for name in new_names:
            self.index(name)
        targets = [new_names.get(name, name) for name in self.names]
        names = tuple(name for name in dict.fromkeys(targets) if name != NO_CLASS)
        new_labels = [UNKNOWN if name == NO_CLASS else names.index(name) for name in targets] + [UNKNOWN]
        of_leaf = tuple(new_labels[label] for label in self.of_leaf)
        # Voting on `ordered` rather than on the leaves' counts preserves what the user marked.
        votes = [0.0] * len(names)
        for leaf, old_label, new_label in zip(self.leaves, self.of_leaf, of_leaf, strict=True):
            if new_label != UNKNOWN:
                votes[new_label] += (leaf.size + 1) * (1 if self.ordered[old_label] else -1)
        return Classes(names, tuple(vote > 0 for vote in votes), of_leaf, self.leaves, self.merges)

    def add_leaf(self, name: str, leaf: Leaf) -> Classes:
        """Append `leaf` to the class `name`, which may be an existing class, a new class or `unknown`."""
        names, ordered, merges, leaf_index = self.names, self.ordered, self.merges, len(self.leaves)
        if name in names:
            merges = (self.of_leaf.index(self.index(name)), leaf_index), *merges
        elif name != NO_CLASS:
            names, ordered, merges = (*names, name), (*ordered, leaf.is_ordered), (*merges, (0, leaf_index))
        label = UNKNOWN if name == NO_CLASS else names.index(name)
        return Classes(names, ordered, (*self.of_leaf, label), (*self.leaves, leaf), merges)

    def with_ordered(self, ordered: Mapping[str, bool]) -> Classes:
        """Override whether classes count towards a nucleus; `ordered` is keyed by class name."""
        overrides = {self.index(name): value for name, value in ordered.items()}
        return msgspec.structs.replace(self, ordered=tuple(overrides.get(*item) for item in enumerate(self.ordered)))


def cut_hierarchy(is_known: Sequence[bool], merges: Iterable[tuple[int, int]], count: int) -> list[int]:
    """Return each leaf's group, after applying `merges` until the leaves with `is_known` form `count` groups."""
    groups = list(range(len(is_known)))
    for first, second in merges:
        if len(set(itertools.compress(groups, is_known))) > count:
            target, source = groups[first], groups[second]
            groups = [target if group == source else group for group in groups]
    return [group if known else UNKNOWN for group, known in zip(groups, is_known, strict=True)]


def sum_leaves(leaves: Sequence[Leaf], groups: Sequence[int], group: int) -> Leaf:
    """Return the summed counts of the `leaves` whose entry in `groups` equals `group`."""
    members = [leaf for leaf, leaf_group in zip(leaves, groups, strict=True) if leaf_group == group]
    named: Counter[str] = Counter()
    for leaf in members:
        named.update(leaf.named)
    sizes = [leaf.size for leaf in members]
    description = ClassDescription.merge([leaf.description for leaf in members], sizes)
    return Leaf(sum(sizes), sum(leaf.crystalline for leaf in members), dict(named), description)


def check_name(name: str) -> None:
    """Raise InputError unless `name` is a valid class name."""
    if not 1 <= len(name) <= MAX_NAME_LENGTH or not name.isprintable() or name != name.strip():
        raise InputError(f"a class name must be 1 to {MAX_NAME_LENGTH} printable characters, not {name[:80]!r}")
