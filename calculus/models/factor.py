"""Arrays with named axes, and variable elimination over them."""

import heapq
from collections.abc import Iterable, Sequence
from math import prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Axis: TypeAlias = tuple[int, int]
"""(node, index): a symbol, or with a negative index a copy of the node in some world."""
Slot: TypeAlias = Axis | int
"""An axis, or one level."""

MOST_CELLS = 1 << 21


class ModelError(ValueError):
    """The models are malformed, or do not establish the claim."""


class TooLarge(ModelError):
    """An evaluation needs a table that is too large."""


class Factor(NamedTuple):
    axes: tuple[Axis, ...]
    cells: Array

    def spread(self, axes: Sequence[Axis]) -> Array:
        """The cells laid out along `axes`, with length 1 where the factor has no such axis."""
        if self.axes == axes:
            return self.cells
        place = {axis: i for i, axis in enumerate(self.axes)}
        cells = self.cells.transpose([place[axis] for axis in axes if axis in place])
        return cells.reshape([self.cells.shape[place[axis]] if axis in place else 1 for axis in axes])


def require_size(shape: Iterable[int], limit: int = MOST_CELLS) -> None:
    shape = list(shape)
    if len(shape) > 60 or prod(shape) > limit:
        raise TooLarge(f"a table over {len(shape)} variables would have more than {limit:,} cells")


def aligned(factors: Sequence[Factor], limit: int = MOST_CELLS) -> tuple[tuple[Axis, ...], list[Array]]:
    """All the axes of the factors, and the cells of each, ready to be broadcast."""
    sizes = {axis: size for own, cells in factors for axis, size in zip(own, cells.shape, strict=True)}
    require_size(sizes.values(), limit)
    axes = tuple(sizes)
    return axes, [factor.spread(axes) for factor in factors]


def indexed(cells: Array, slots: Sequence[Slot]) -> Factor:
    """Name the axes of an array. An integer picks a level; an axis named twice takes the diagonal."""
    axes = tuple(dict.fromkeys(slot for slot in slots if not isinstance(slot, int)))
    if len(axes) == len(slots):
        return Factor(axes, cells)
    grid = dict(zip(axes, np.indices([cells.shape[slots.index(axis)] for axis in axes], sparse=True), strict=True))
    picked = cells[tuple(slot if isinstance(slot, int) else grid[slot] for slot in slots)]
    return Factor(axes, np.asarray(picked, cells.dtype))


def multiply(factors: Sequence[Factor], limit: int = MOST_CELLS) -> Factor:
    axes, (cells, *rest) = aligned(factors, limit)
    for other in rest:
        cells = np.asarray(cells * other, cells.dtype)
    return Factor(axes, cells)


def summed(factor: Factor, axis: Axis) -> Factor:
    place = factor.axes.index(axis)
    cells = np.asarray(factor.cells.sum(place), factor.cells.dtype)
    return Factor(factor.axes[:place] + factor.axes[place + 1 :], cells)


def eliminate(factors: Sequence[Factor], hidden: Iterable[Axis], limit: int = MOST_CELLS) -> list[Factor]:
    """Sum the product of the factors over the hidden axes, cheapest first. The result is the product of the list."""
    pool = dict(enumerate(factors))
    holders: dict[Axis, set[int]] = {axis: set() for axis in hidden}
    sizes: dict[Axis, int] = {}
    for number, (axes, cells) in pool.items():
        sizes.update(zip(axes, cells.shape, strict=True))
        for axis in holders.keys() & axes:
            holders[axis].add(number)

    def cost(axis: Axis) -> int:
        return prod(sizes[other] for other in {other for number in holders[axis] for other in pool[number].axes})

    costs = {axis: cost(axis) for axis in holders}
    queue = sorted((price, axis) for axis, price in costs.items())
    fresh = len(pool)
    while queue:
        price, axis = heapq.heappop(queue)
        if axis not in holders or price != costs[axis]:
            continue
        used = holders.pop(axis)
        fresh += 1
        pool[fresh] = summed(multiply([pool.pop(number) for number in sorted(used)], limit), axis)
        for other in holders.keys() & pool[fresh].axes:
            holders[other] = holders[other] - used | {fresh}
            costs[other] = cost(other)
            heapq.heappush(queue, (costs[other], other))
    return list(pool.values())
