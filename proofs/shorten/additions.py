"""Shorter additions: like addends are collected, and what several have in common is written once."""

from fractions import Fraction as Rational
from itertools import combinations

from calculus.kernel.probability import factor_out, linearity
from calculus.kernel.theorem import Theorem
from grammar.problem import Graph
from grammar.syntax import Expr, Number, addends, addition, factors, number, product
from proofs.shorten.fractions import Fraction, fraction, is_expectation
from proofs.shorten.sums import opened
from proofs.tactics.rewriting import Chain, algebra, chain, flip, plus, summed


def _signed(addend: Expr) -> tuple[Rational, Expr]:
    first, *rest = factors(addend)
    return (first.value, product(*rest)) if isinstance(first, Number) else (Rational(1), addend)


def collect(graph: Graph, expr: Expr) -> Theorem:
    """a + b - a = b. What is added comes before what is subtracted."""
    totals: dict[tuple[tuple[int, ...], ...], tuple[Rational, Expr]] = {}
    for coefficient, rest in map(_signed, addends(expr)):
        key = tuple(tuple(sorted(map(id, side))) for side in fraction(graph, rest))
        so_far, first = totals.get(key, (Rational(0), rest))
        totals[key] = so_far + coefficient, first
    kept = [product(number(coefficient), rest) for coefficient, rest in totals.values() if coefficient]
    leader = next((addend for addend in kept if _signed(addend)[0] > 0), None)
    return algebra(graph, expr, addition(*sorted(kept, key=lambda addend: addend is not leader)))


def _under_sum(graph: Graph, addend: Expr) -> tuple[int, Fraction, Theorem]:
    """addend = sum_x of a fraction, with the sign inside the sum."""
    coefficient, rest = _signed(addend)
    bound, body = (0, rest) if is_expectation(rest) else opened(rest)
    inside = product(number(coefficient), body)
    return bound, fraction(graph, inside), flip(factor_out(graph, bound, number(coefficient), body))


def factor_common(graph: Graph, expr: Expr) -> Theorem | None:
    """sum_x a c + sum_x b c = sum_x (a + b) c, for the first two addends that share a factor."""
    parts = addends(expr)
    forms = [_under_sum(graph, addend) for addend in parts]
    for i, j in combinations(range(len(parts)), 2):
        (bound, first, to_first), (other, second, to_second) = forms[i], forms[j]
        shared = first.common(second)
        shared = shared._replace(above=tuple(f for f in shared.above if not isinstance(f, Number)))
        if bound != other or not shared.factors:
            continue
        bodies = (opened(to_first.right)[1], opened(to_second.right)[1]) if bound else (parts[i], parts[j])
        bracket = addition(first.without(shared).expr, second.without(shared).expr)
        joined = chain(
            plus(graph, to_first, to_second),
            flip(linearity(graph, bound, bodies)),
            summed(bound, algebra(graph, addition(*bodies), Fraction((bracket,)).times(shared).expr)),
        )
        together = plus(graph, *parts[:i], joined, *parts[i + 1 : j], *parts[j + 1 :])
        return Chain(graph, expr).algebra(together.left).then(together).theorem
    return None
