"""A contrast under one sum, as the mediation formula has it: sum_m (E[Y | 1, m] - E[Y | 0, m]) P(m | 0)."""

from collections.abc import Sequence
from fractions import Fraction

from calculus.kernel.probability import factor_out, linearity
from calculus.kernel.theorem import Theorem
from grammar.problem import Graph
from grammar.syntax import Addition, Expr, Numeric, factors, number, product
from proofs.counterfactual.cells import weighted, written
from proofs.shorten.sums import opened, prenex, pull_out
from proofs.tactics.rewriting import Chain, algebra, chain, flip, plus, summed, times

MOST_ADDENDS = 8


def gather(graph: Graph, expr: Expr) -> Theorem | None:
    """Join sums over the same variables, and factorise what is then inside."""
    if not isinstance(expr, Addition) or len(expr.children) > MOST_ADDENDS:
        return None
    pairs = [(weight, _flat(graph, part)) for weight, part in map(weighted, expr.children)]
    bounds, bodies = zip(*(opened(flat.right) for _, flat in pairs), strict=True)
    if len(set(bounds)) > 1 or not (bound := bounds[0]):
        return None
    entered = (
        chain(times(graph, number(weight), flat), flip(factor_out(graph, bound, number(weight), body)))
        for (weight, flat), body in zip(pairs, bodies, strict=True)
    )
    inside = [(weight, body) for (weight, _), body in zip(pairs, bodies, strict=True)]
    joined = flip(linearity(graph, bound, tuple(written([pair]) for pair in inside)))
    factored = summed(bound, algebra(graph, written(inside), _factorised(inside)))
    return Chain(graph, expr).then(plus(graph, *entered)).then(joined).then(factored).theorem


def _flat(graph: Graph, expr: Expr) -> Theorem:
    """One sum in front, and inside it that of a mean."""
    flat = prenex(graph, expr)
    bound, body = opened(flat.right)
    means = [1 << f.variable for f in factors(body) if isinstance(f, Numeric) and f.value == 0]
    if len(means) == 1 and bound & means[0] and bound != means[0]:
        return chain(flat, summed(bound & ~means[0], pull_out(graph, means[0], body)))
    return flat


def _factorised(addends: Sequence[tuple[Fraction, Expr]]) -> Expr:
    """Take out the common factors. Write a c - a d - b c + b d as (a - b) (c - d)."""
    rests = [list(factors(body)) for _, body in addends]
    common = []
    for factor in list(rests[0]):
        if all(factor in rest for rest in rests):
            common.append(factor)
            for rest in rests:
                rest.remove(factor)
    weights = [weight for weight, _ in addends]
    brackets = [written((weight, product(*rest)) for weight, rest in zip(weights, rests, strict=True))]
    if all(len(rest) == 2 for rest in rests):
        pairs = [sorted(rest, key=lambda factor: not factor.children) for rest in rests]
        table = {(row, column): weight for (row, column), weight in zip(pairs, weights, strict=True)}
        (top, first), corner = next(iter(table.items()))
        rows = {row: table.get((row, first), Fraction(0)) for row, _ in table}
        columns = {column: table.get((top, column), 0) / corner for _, column in table}
        if len(table) == len(pairs) and all(
            table.get((r, c), 0) == rows[r] * columns[c] for r in rows for c in columns
        ):
            brackets = [written((weight, part) for part, weight in side.items()) for side in (rows, columns)]
    means = [factor for factor in common if factor.children]
    return product(*means, *brackets, *(factor for factor in common if not factor.children))
