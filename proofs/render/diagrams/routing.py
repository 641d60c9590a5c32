"""Edges between nodes that have their places: straight if the way is free, and else bent round what is in it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import inf

from proofs.render.diagrams.geometry import Curve, Link, Route, along, border, clearance, crosses, headings

_BENDS = (20, 30, 40, 50, 60, 75, 90)
_MOST_WORK = 300_000  # nodes times edges; past it, edges are not steered
_FINE_WORK = 3_000  # up to here, they also avoid each other
_LOOSENESS = 0.3915  # TikZ's


class _Router:
    def __init__(self, places: Sequence[complex], stretches: Sequence[float], squares: Sequence[bool]) -> None:
        self.places, self.stretches, self.squares = places, stretches, squares
        self.middle = sum(places) / max(1, len(places))
        self.drawn: list[list[complex]] = []

    def curve(self, link: Link, bend: int) -> Curve:
        out, back = headings(self.places[link.start], self.places[link.end], bend)
        start, end = (
            border(self.places[node], self.stretches[node], way, self.squares[node])
            for node, way in ((link.start, out), (link.end, back))
        )
        reach = _LOOSENESS * abs(end - start)
        return start, start + reach * out, end + reach * back, end

    def cost(self, link: Link, bend: int, limit: float) -> float:
        curve = self.curve(link, bend)
        apex, chord = along(curve, 0.5), (curve[0] + curve[3]) / 2
        cost = abs(abs(bend) - 40) / 100 if link.bidirected else abs(bend) / 30 + bool(bend)
        # An arc should bulge away from the middle of the diagram, and failing that upwards.
        cost += 0.25 * (abs(apex - self.middle) < abs(chord - self.middle) - 0.01) + 0.15 * (
            apex.imag > chord.imag + 0.01
        )
        if cost >= limit:
            return cost
        steps = min(60, max(6, int(abs(curve[3] - curve[0]) * 1.3)))
        points = [along(curve, step / steps) for step in range(steps + 1)]
        top, bottom = min(p.imag for p in points) - 2, max(p.imag for p in points) + 2
        left, right = min(p.real for p in points) - 2, max(p.real for p in points) + 2
        for node, (place, stretch) in enumerate(zip(self.places, self.stretches, strict=True)):
            if node not in link[:2] and top < place.imag < bottom and left - stretch < place.real < right + stretch:
                gap = min(clearance(point, place, stretch) for point in points) - 0.3 * self.squares[node]
                cost += 20 * (gap < 0.15) + 3 * max(0.0, 0.6 - gap)
                if cost >= limit:
                    return cost
        own = _coarse(curve)
        for other in self.drawn:
            cost += 0.6 * any(crosses(*first, *second) for first in pairwise(own) for second in pairwise(other))
            cost += 4 * (abs(other[2] - own[2]) < 0.6) + 0.3 * sum(
                abs(p - q) < 0.35 for p in own[::4] for q in other[::4]
            )
        return cost


def _coarse(curve: Curve) -> list[complex]:
    return [along(curve, step / 4) for step in range(5)]


def routes(
    places: Sequence[complex], stretches: Sequence[float], squares: Sequence[bool], links: Sequence[Link]
) -> list[Route]:
    router, work, found = _Router(places, stretches, squares), len(places) * len(links), {}
    for link in sorted(links, key=lambda link: (link.bidirected, abs(places[link.start] - places[link.end]))):
        bends = [side * bend for bend in _BENDS for side in (1, -1)]
        bends.sort(key=lambda bend: abs(abs(bend) - 40 * link.bidirected))
        bends[:0] = [0] * (not link.bidirected)
        best, least = bends[0], inf
        for bend in bends if work <= _MOST_WORK else ():
            if (cost := router.cost(link, bend, least)) < least:
                best, least = bend, cost
        found[link] = Route((router.curve(link, best),), best)
        if work <= _FINE_WORK:
            router.drawn.append(_coarse(found[link].curves[0]))
    return [found[link] for link in links]
