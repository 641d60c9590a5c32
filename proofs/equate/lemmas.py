"""Equations that were proved already, used at any values."""

from collections.abc import Iterable, Iterator
from itertools import islice, product

from calculus.kernel.theorem import Theorem
from grammar.events import Symbol, Value, list_symbols
from grammar.syntax import Expr, Prob
from grammar.walk import substitute
from proofs.equate.factors import all_atoms
from proofs.tactics.rewriting import flip, instance

MAX_TRIALS = 256


def match(pattern: Expr, expr: Expr) -> dict[Symbol, Value] | None:
    """Values for the symbols of one term that make it another."""
    if pattern is expr:
        return {}
    if not isinstance(pattern, Prob) or not isinstance(expr, Prob) or _shape(pattern) != _shape(expr):
        return None
    seen: dict[int, dict[Value, None]] = {}
    for variable, value, _ in all_atoms(expr):
        if value is not None:
            seen.setdefault(variable, {})[value] = None
    symbols = list_symbols(pattern.free)
    for values in islice(product(*(seen.get(variable, ()) for variable, _ in symbols)), MAX_TRIALS):
        if substitute(pattern, found := dict(zip(symbols, values, strict=True))) is expr:
            return found
    return None


def _shape(expr: Expr) -> object:
    if isinstance(expr, Prob):
        return expr.outcome.variables, expr.do.variables, expr.given.variables, expr.population
    return expr


class Lemmas:
    def __init__(self, theorems: Iterable[Theorem] = ()) -> None:
        self._by_shape: dict[object, list[Theorem]] = {}
        for theorem in theorems:
            for way in (theorem, flip(theorem)):
                self._by_shape.setdefault(_shape(way.left), []).append(way)

    def __bool__(self) -> bool:
        return bool(self._by_shape)

    def about(self, expr: Expr) -> Iterator[Theorem]:
        """Each instance that has the expression on its left."""
        for theorem in self._by_shape.get(_shape(expr), ()):
            if (values := match(theorem.left, expr)) is not None:
                yield instance(theorem, values)
