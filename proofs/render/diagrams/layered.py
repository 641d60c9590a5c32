"""A large diagram in columns, causes left of their effects, by Sugiyama's method.

An edge that passes a column has a slot of its own in it, so it runs through no node.
"""

from __future__ import annotations

from collections.abc import Sequence
from graphlib import TopologicalSorter
from itertools import pairwise

from proofs.render.diagrams.geometry import RADIUS, Curve, Link, Route, straight

_MOST_SLOTS = 40_000  # past this, the longest edges have none, and arch over the diagram
_SWEEPS = 6
_NODE, _SLOT = 3.0, 0.7  # heights, in ems


def _columns(count: int, links: Sequence[Link]) -> list[int]:
    """Each node right of its parents; then, if that shortens its edges, just left of its nearest child."""
    parents: list[list[int]] = [[] for _ in range(count)]
    children: list[list[int]] = [[] for _ in range(count)]
    for start, end, bidirected in links:
        if not bidirected:
            parents[end].append(start)
            children[start].append(end)
    order, column = list(TopologicalSorter(dict(enumerate(parents))).static_order()), [0] * count
    for node in order:
        column[node] = max((column[parent] + 1 for parent in parents[node]), default=0)
    for node in reversed(order):
        if len(children[node]) > len(parents[node]):
            column[node] = min(column[child] for child in children[node]) - 1
    return column


def _settle(stack: Sequence[int], wishes: Sequence[float], heights: Sequence[float], y: list[float]) -> None:
    """Put a column's items, in order and apart, as near their wishes as can be (pool adjacent violators)."""
    offsets = [0.0]
    for above, below in pairwise(stack):
        offsets.append(offsets[-1] + (heights[above] + heights[below]) / 2)
    pools: list[tuple[float, int]] = []
    for wish, offset in zip(wishes, offsets, strict=False):
        total, size = wish - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / size:
            earlier = pools.pop()
            total, size = total + earlier[0], size + earlier[1]
        pools.append((total, size))
    levels = (total / size for total, size in pools for _ in range(size))
    for item, level, offset in zip(stack, levels, offsets, strict=False):
        y[item] = level + offset


def _swerve(start: complex, end: complex) -> Curve:
    half = (end - start).real / 2
    return start, start + half, end - half, end


def layered(stretches: Sequence[float], links: Sequence[Link]) -> tuple[list[complex], list[Route]]:
    count = len(stretches)
    column = _columns(count, links)
    tracks: dict[Link, list[int]] = {}
    for link in sorted(links, key=lambda link: abs(column[link.start] - column[link.end])):
        first, last = sorted(link[:2], key=column.__getitem__)
        between = range(column[first] + 1, column[last])
        if column[first] < column[last] and len(column) + len(between) <= count + _MOST_SLOTS:
            tracks[link] = [first, *range(len(column), len(column) + len(between)), last]
            column += between
    sides: list[tuple[list[int], list[int]]] = [([], []) for _ in column]
    for left, right in (pair for track in tracks.values() for pair in pairwise(track)):
        sides[right][0].append(left)
        sides[left][1].append(right)
    stacks: list[list[int]] = [[] for _ in range(max(column) + 1)]
    for item, at in enumerate(column):
        stacks[at].append(item)
    heights, y = [_NODE] * count + [_SLOT] * (len(column) - count), [0.0] * len(column)
    for sweep in range(2 * _SWEEPS + 1):
        for stack in stacks[:: -1 if sweep % 2 else 1]:
            seen = {i: sides[i][sweep % 2] if sweep < 2 * _SWEEPS - 1 else sides[i][0] + sides[i][1] for i in stack}
            wish = {i: sum(y[j] for j in near) / len(near) if near else y[i] for i, near in seen.items()}
            stack.sort(key=wish.__getitem__)
            _settle(stack, [wish[item] for item in stack], heights, y)
    halves = [max((stretches[i] for i in stack if i < count), default=0) + RADIUS for stack in stacks]
    x = [0.0]
    for at in range(1, len(stacks)):
        steepest = max((abs(y[i] - y[j]) for i in stacks[at] for j in sides[i][0]), default=0)
        x.append(x[-1] + halves[at - 1] + halves[at] + min(12, 3 + steepest / 6))
    places, top = [complex(x[at], level) for at, level in zip(column, y, strict=True)], min(y) - _NODE

    def side(item: int, way: int) -> tuple[complex, complex]:
        """Where an edge leaves a node, and where it leaves the node's column."""
        own = stretches[item] + RADIUS if item < count else 0
        return places[item] + way * own, places[item] + way * (halves[column[item]] + 0.5)

    def route(link: Link) -> Route:
        first, last = sorted(link[:2], key=column.__getitem__)
        curves: list[Curve] = []
        if link in tracks:
            at = side(first, 1)[0]
            for left, right in pairwise(tracks[link]):
                curves += straight(at, side(left, 1)[1]), _swerve(side(left, 1)[1], at := side(right, -1)[1])
            curves.append(straight(at, side(last, -1)[0]))
        else:
            (a, b), (d, c) = side(first, 1), side(last, 1 if column[first] == column[last] else -1)
            over = complex(b.real + 1, top), complex(c.real - 1, top)
            turn = [_swerve(b, over[0]), straight(*over), _swerve(over[1], c)]
            curves += (
                straight(a, b),
                *([(b, b + 2, c + 2, c)] if column[first] == column[last] else turn),
                straight(c, d),
            )
        return Route(tuple(curves) if first == link.start else tuple(curve[::-1] for curve in reversed(curves)))

    return places[:count], [route(link) for link in links]
