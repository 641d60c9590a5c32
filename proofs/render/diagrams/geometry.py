"""Points are complex numbers, in ems, with y growing downwards. A node is a circle, stretched sideways for its name."""

from __future__ import annotations

from cmath import rect
from math import radians
from typing import NamedTuple, TypeAlias

RADIUS = 1.0

Curve: TypeAlias = tuple[complex, complex, complex, complex]
"""A cubic Bézier curve."""


class Link(NamedTuple):
    """An edge between two nodes, by their places in a list."""

    start: int
    end: int
    bidirected: bool = False


class Route(NamedTuple):
    """From border to border. With a `bend`, it is the one curve that TikZ draws for `to[bend left=bend]`."""

    curves: tuple[Curve, ...]
    bend: int | None = None


def clearance(point: complex, centre: complex, stretch: float) -> float:
    """How far a point is outside a node whose two half circles lie `stretch` to each side of its centre."""
    offset = point - centre
    return abs(complex(max(0.0, abs(offset.real) - stretch), offset.imag)) - RADIUS


def border(centre: complex, stretch: float, direction: complex, square: bool = False) -> complex:
    """Where a ray from the centre leaves the node. `direction` has length 1."""
    x, y = abs(direction.real), abs(direction.imag)
    if square:
        return centre + direction / max(x / (stretch + RADIUS), y / RADIUS)
    if y * stretch > x * RADIUS:
        return centre + direction * RADIUS / y
    return centre + direction * float(x * stretch + (RADIUS**2 - (y * stretch) ** 2) ** 0.5)


def along(curve: Curve, t: float) -> complex:
    a, b, c, d = curve
    s = 1 - t
    return s * s * (s * a + 3 * t * b) + t * t * (3 * s * c + t * d)


def straight(start: complex, end: complex) -> Curve:
    return start, (2 * start + end) / 3, (start + 2 * end) / 3, end


def headings(start: complex, end: complex, bend: int) -> tuple[complex, complex]:
    """The directions in which a bent edge leaves each of its ends."""
    ahead, turn = (end - start) / (abs(end - start) or 1) or 1, rect(1, radians(-bend))
    return ahead * turn, -ahead / turn


def crosses(a: complex, b: complex, c: complex, d: complex) -> bool:
    """Do the segments ab and cd cross?"""
    first, second = (b - a).conjugate(), (d - c).conjugate()
    return (first * (c - a)).imag * (first * (d - a)).imag < 0 and (second * (a - c)).imag * (second * (b - c)).imag < 0


def passes(a: complex, b: complex, centre: complex, stretch: float, margin: float) -> bool:
    """Does the segment ab come within `margin` of a node? The node is taken for the ellipse round it."""
    wide, high = RADIUS + margin + 1.1 * stretch, RADIUS + margin + min(0.3, stretch)
    a, b = (complex((p - centre).real / wide, (p - centre).imag / high) for p in (a, b))
    if a == b:
        return abs(a) < 1
    return abs(a + (b - a) * min(1.0, max(0.0, (-a / (b - a)).real))) < 1
