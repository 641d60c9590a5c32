"""Moving sums: outwards, to see what cancels, and then inwards, as a person would write them."""

from calculus.kernel.probability import factor_out
from calculus.kernel.theorem import Theorem
from grammar.masks import bits, mask_of
from grammar.problem import Graph
from grammar.syntax import Expr, Numeric, Sum, product, summation
from grammar.walk import lift, lower
from proofs.budget import checkpoint
from proofs.shorten.fractions import Fraction, fraction
from proofs.tactics.rewriting import Chain, algebra, chain, flip, summed, times


def opened(expr: Expr) -> tuple[int, Expr]:
    """The outermost sum's variables, if any, and its body."""
    return (expr.bound, expr.body) if isinstance(expr, Sum) else (0, expr)


def pull_out(graph: Graph, bound: int, body: Expr, inner: Theorem | None = None) -> Theorem:
    """sum_x (a b) = a sum_x b, for all the factors a that are free of x. `inner` goes on from sum_x b."""
    outside, inside = fraction(graph, body).split(bound)
    moved = factor_out(graph, bound, lower(outside.expr, bound), inside.expr)
    calculation = Chain(graph, summation(bound, body))
    calculation.then(summed(bound, algebra(graph, body, product(outside.expr, inside.expr)))).then(moved)
    if inner:
        calculation.then(times(graph, lower(outside.expr, bound), inner))
    return calculation.algebra(fraction(graph, calculation.last).expr).theorem


def prenex(graph: Graph, expr: Expr) -> Theorem:
    """Bring the sums among the factors of a sum's body to the front, unless that would bind a variable twice."""
    calculation = Chain(graph, expr)
    while True:
        checkpoint()
        bound, body = opened(calculation.last)
        parts = fraction(graph, body)
        inner = next((f for f in parts.above if isinstance(f, Sum) and not f.bound & bound), None)
        if inner is None:
            return calculation.theorem
        rest = parts.without(Fraction((inner,))).expr
        entered = flip(factor_out(graph, inner.bound, rest, inner.body))
        # The inner factors take the place that their sum had.
        place = parts.above.index(inner)
        lifted = Fraction(*(tuple(lift(f, inner.bound) for f in side) for side in parts))
        ordered = lifted._replace(above=(*lifted.above[:place], inner.body, *lifted.above[place + 1 :])).expr
        tidy = algebra(graph, product(lift(rest, inner.bound), inner.body), fraction(graph, ordered).expr)
        calculation.then(summed(bound, chain(algebra(graph, body, entered.left), entered, summed(inner.bound, tidy))))


def nest(graph: Graph, expr: Expr) -> Theorem:
    """Give each sum the smallest scope, starting with the variable that the fewest factors mention."""
    calculation = Chain(graph, expr)
    bound, body = opened(expr)
    while bound:
        checkpoint()
        factors = fraction(graph, body).factors
        uses = {v: mask_of(i for i, f in enumerate(factors) if f.free[0] >> v & 1) for v in bits(bound)}
        means = mask_of(f.variable for f in factors if isinstance(f, Numeric) and f.value == 0)
        first = min(uses, key=lambda v: (not (means >> v & 1 and uses[v].bit_count() == 2), uses[v].bit_count(), v))
        inner = 1 << first if means >> first & 1 else mask_of(v for v in uses if uses[v] == uses[first])
        moved = pull_out(graph, inner, body)
        bound, body = bound & ~inner, moved.right
        calculation.then(summed(bound, moved))
    return calculation.theorem
