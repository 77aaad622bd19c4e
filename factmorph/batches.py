"""Doing work in batches."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, zip_longest
from typing import TypeVar

In = TypeVar("In")
Out = TypeVar("Out")


def batched(items: Iterable[In], size: int) -> Iterator[list[In]]:
    """As `itertools.batched`, which Python 3.11 lacks."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def in_turn(groups: Iterable[Iterable[In]]) -> Iterator[In]:
    """The first item of each group, then the second of each, so that a limit takes from all."""
    return (item for row in zip_longest(*groups) for item in row if item is not None)


def in_one_batch(
    work: Callable[[list[In]], Iterable[Out]], groups: Iterable[Iterable[In]]
) -> list[list[Out]]:
    """Give `work` the items of all groups at once, and group its results alike."""
    listed = [list(group) for group in groups]
    results = iter(work([item for group in listed for item in group]))
    return [list(islice(results, len(group))) for group in listed]
