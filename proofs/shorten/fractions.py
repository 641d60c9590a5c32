"""Products and quotients as one fraction: lists of factors above and below the line."""

from collections.abc import Iterable
from typing import NamedTuple

from calculus.kernel.positivity import positive
from grammar.problem import Graph
from grammar.syntax import ONE, Expr, Number, Numeric, Product, Quotient, Sum, factors, product, quotient


class Fraction(NamedTuple):
    above: tuple[Expr, ...] = ()
    below: tuple[Expr, ...] = ()

    @property
    def expr(self) -> Expr:
        """Numbers and means stay in front, and other sums go last, where they need no brackets."""
        numbers = [factor for factor in self.above if isinstance(factor, Number)]
        above = sorted((factor for factor in self.above if not isinstance(factor, Number)), key=_place)
        return product(*numbers, quotient(product(*above), product(*sorted(self.below, key=_place))))

    @property
    def factors(self) -> tuple[Expr, ...]:
        return self.above + self.below

    def times(self, other: "Fraction") -> "Fraction":
        return Fraction(self.above + other.above, self.below + other.below)

    def split(self, bound: int) -> tuple["Fraction", "Fraction"]:
        """The factors that a sum over `bound` leaves alone, and those that it does not."""
        outside, inside = (
            Fraction(*(tuple(f for f in side if bool(f.free[0] & bound) == bound_in) for side in self))
            for bound_in in (False, True)
        )
        return outside, inside

    def without(self, other: "Fraction") -> "Fraction":
        return Fraction(_less(self.above, other.above), _less(self.below, other.below))

    def common(self, other: "Fraction") -> "Fraction":
        return self.without(self.without(other))


def is_expectation(expr: Expr) -> bool:
    return isinstance(expr, Sum) and isinstance(factors(expr.body)[0], Numeric)


def _place(factor: Expr) -> int:
    if isinstance(factor, Sum):
        return 1 if is_expectation(factor) else 3
    return 0 if isinstance(factor, Numeric) else 2


def _less(side: Iterable[Expr], removed: Iterable[Expr]) -> tuple[Expr, ...]:
    kept = list(side)
    for factor in removed:
        if factor in kept:
            kept.remove(factor)
    return tuple(kept)


def fraction(graph: Graph, expr: Expr) -> Fraction:
    """The expression as one fraction, with positive factors cancelled. `algebra` proves that they are equal."""
    sides: tuple[list[Expr], list[Expr]] = ([], [])
    stack = [(expr, False)]
    while stack:
        part, inverted = stack.pop()
        if isinstance(part, Product):
            stack += ((child, inverted) for child in reversed(part.children))
        elif isinstance(part, Quotient):
            stack += [(part.denominator, not inverted), (part.numerator, inverted)]
        elif part in sides[not inverted] and positive(graph, part):
            sides[not inverted].remove(part)
        elif part is not ONE:
            sides[inverted].append(part)
    return Fraction(tuple(sides[0]), tuple(sides[1]))
