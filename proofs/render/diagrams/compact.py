"""Places for the nodes of a small diagram, as a textbook would choose them, by simulated annealing on a grid.

Cause and effect stand in one row, left to right; common causes stand above; arrows are short, and avoid each other.
"""

from __future__ import annotations

import random
from collections.abc import Sequence
from math import ceil, inf, log, sqrt

from proofs.render.diagrams.geometry import RADIUS, Link, crosses, passes

MOST_NODES, MOST_EDGES = 20, 40

_ROW = 4.0  # ems
_PAGE = 40.0
_MOVES = 350  # for each node
_THROUGH, _CROSSING, _UPWARD, _BACKWARD, _SLANT, _OFF_ROW = 12.0, 4.0, 0.9, 1.2, 0.25, 3.0


class _Annealing:
    def __init__(self, stretches: Sequence[float], links: Sequence[Link], pairs: Sequence[tuple[int, int]]) -> None:
        count = len(stretches)
        self.stretches, self.pairs = stretches, pairs
        self.pitch = 4.8 + sum(stretches) / count + max(stretches) * 0.6
        self.columns = 2 * min(count - 1, max(ceil(sqrt(count)), int(_PAGE / self.pitch) - 1))
        self.rows = max(2, ceil(2.6 * count / (self.columns / 2 + 1)) - 1)
        self.arrows = [(a, b) for a, b, bidirected in links if not bidirected]
        self.at = [[link for link in links if node in link[:2]] for node in range(count)]
        self.places: list[complex] = []

    def _near(self, node: int) -> float:
        """The cheap part of a node's cost: its edges' lengths and directions, and its distance from the others."""
        places, here, cost = self.places, self.places[node], 0.0
        pull = (0.04 if self.at[node] else 0.4) / self.pitch / sqrt(len(places))
        for other, there in enumerate(places):
            offset = there - here
            room = self.stretches[node] + self.stretches[other] + 2 * RADIUS + 1.6
            if not offset.imag and abs(offset.real) < room and other != node:
                return inf
            cost += pull * abs(offset)
        for start, end, bidirected in self.at[node]:
            offset = places[end] - places[start]
            x, y = offset.real / self.pitch, offset.imag / _ROW * 0.85
            length = x * x + y * y
            if bidirected:
                cost += 0.12 * sqrt(length)
            else:
                cost += 0.7 * length**0.8 + _UPWARD * (y < 0) + _BACKWARD * (x < -0.6 - y / 2) + _SLANT * bool(y)
                cost += 0.1 * (x <= 0)
        for cause, effect in self.pairs:
            if node in (cause, effect):
                offset = places[effect] - places[cause]
                cost += _OFF_ROW * (bool(offset.imag) + (offset.real <= 0)) / len(self.pairs)
        return cost

    def _tangle(self, node: int, limit: float) -> float:
        """The dear part: arrows through nodes and across each other. Counting stops past the limit."""
        places, stretches, cost = self.places, self.stretches, 0.0
        for a, b in self.arrows:
            if node not in (a, b):
                cost += _THROUGH * self._hits(places[a], places[b], places[node], stretches[node])
                continue
            p, q = places[a], places[b]
            cost += _THROUGH * sum(self._hits(p, q, r, stretches[c]) for c, r in enumerate(places) if c != a and c != b)
            cost += _CROSSING * sum(
                crosses(p, q, places[c], places[d]) for c, d in self.arrows if c != a and c != b and d != a and d != b
            )
            if cost > limit:
                break
        return cost

    @staticmethod
    def _hits(p: complex, q: complex, centre: complex, stretch: float) -> bool:
        return (p.imag - centre.imag) * (q.imag - centre.imag) <= 0 and passes(p, q, centre, stretch, 0.35)

    def _cost(self, nodes: Sequence[int], limit: float = inf) -> float:
        cost = sum(map(self._near, nodes))
        for node in nodes:
            if cost < limit:
                cost += self._tangle(node, limit - cost)
        return cost

    def run(self, seed: int) -> tuple[float, list[complex]]:
        chance, count, half = random.Random(seed), len(self.stretches), self.pitch / 2
        apart = ceil((2 * max(self.stretches) + 2 * RADIUS + 1.7) / half)
        per_row = self.columns // apart + 1
        cells = [(node % per_row * apart, node // per_row) for node in range(count)]
        rows = max(self.rows, cells[-1][1] + 1)
        places = self.places = [complex(x * half, y * _ROW) for x, y in cells]
        known: dict[int, float] = {}
        for move in range(moves := _MOVES * count):
            slack = -log(1 - chance.random()) * 2.5 * 0.015 ** (move / moves)
            node = chance.randrange(count)
            anchor = places[chance.choice(chance.choice(self.at[node])[:2])] if self.at[node] else chance.choice(places)
            x = round(anchor.real / half) + chance.randint(-3, 3)
            y = round(anchor.imag / _ROW) + chance.choice((-1, -1, 0, 0, 0, 1, 1, -2, 2))
            old, new = places[node], complex(x * half, y * _ROW)
            others = places[:node] + places[node + 1 :]
            if new == old or any(
                abs((new - p).real) > self.columns * half + 0.1 or abs((new - p).imag) > rows * _ROW for p in others
            ):
                continue
            moved = [node, *([places.index(new)] if new in places else [])]
            for each in moved:
                if each not in known:
                    known[each] = self._cost([each])
            limit = sum(known[each] for each in moved) + slack
            places[moved[-1]], places[node] = old, new
            if self._cost(moved, limit) < limit:
                known.clear()
            else:
                places[moved[-1]], places[node] = new, old
        return sum(self._near(node) / 2 + self._tangle(node, inf) / 3.5 for node in range(count)), places


def compact(stretches: Sequence[float], links: Sequence[Link], pairs: Sequence[tuple[int, int]]) -> list[complex]:
    """`pairs` are the causes and effects that the query is about."""
    if len(stretches) < 2:
        return [0j] * len(stretches)
    annealing = _Annealing(stretches, links, pairs)
    runs = [annealing.run(seed) for seed in range(max(2, 12 // len(stretches)))]
    return min(runs, key=lambda run: run[0])[1]
