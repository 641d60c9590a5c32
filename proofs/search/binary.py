"""Proofs by the two values of a binary variable."""

from calculus.kernel.equality import case_split
from calculus.kernel.probability import binary_sum, marginalisation
from calculus.kernel.theorem import Theorem
from grammar.events import Atom, Events
from grammar.masks import bits, mask_of
from grammar.problem import Graph
from grammar.syntax import ONE, ZERO, Expr, Numeric, Sum, addition, difference, numeric, product
from grammar.walk import parts, substitute
from proofs.search.plans import Plan
from proofs.search.terms import Term
from proofs.tactics.rewriting import Chain, algebra, chain, flip, instance, plus, rewrite, rewrite_with, summed, times


def by_cases(term: Term, variable: int, at_0: Plan, at_1: Plan) -> Plan:
    """f(r) = (1 - r) f(0) + r f(1)."""

    def step(graph: Graph, *theorems: Theorem) -> Theorem:
        # An idle symbol of the variable must not stay in a case.
        cases = [instance(theorem, {(variable, 0): value}) for theorem, value in zip(theorems, "01", strict=True)]
        r = numeric(variable, 0)
        mixed = addition(product(difference(ONE, r), cases[0].right), product(r, cases[1].right))
        premises = [
            chain(case, algebra(graph, case.right, substitute(mixed, {(variable, 0): value})))
            for case, value in zip(cases, "01", strict=True)
        ]
        return case_split(graph, term.prob, mixed, Atom(variable, 0), *premises)

    return Plan(term, step, at_0, at_1)


def complement(term: Term, other: Plan) -> Plan:
    """P(R=1 | c) = 1 - P(R=0 | c), and the same with the values exchanged."""

    def step(graph: Graph, theorem: Theorem) -> Theorem:
        general = term.freed(term.outcome).prob
        total = marginalisation(graph, general, Events.of(term.outcome))
        one = chain(flip(binary_sum(graph, term.outcome, general)), total)
        minus = times(graph, difference(ZERO, ONE), theorem)
        calculation = Chain(graph, term.prob).algebra(addition(one.left, minus.left))
        return calculation.then(plus(graph, one, minus)).theorem

    return Plan(term, step, other)


def without_cases(theorem: Theorem) -> Theorem:
    """Write out each sum whose addend goes by cases, and drop the cases that do not apply."""
    graph = theorem.graph

    def expand(expr: Expr) -> Theorem | None:
        if isinstance(expr, Sum):
            for v in bits(expr.bound & mask_of(part.variable for part in parts(expr) if isinstance(part, Numeric))):
                return summed(expr.bound & ~(1 << v), binary_sum(graph, 1 << v, expr.body))
        return None

    while (step := rewrite_with(graph, theorem.right, expand)).right is not theorem.right:
        theorem = chain(theorem, step)
    nothing = difference(ONE, ONE)
    if nothing in parts(theorem.right):
        theorem = chain(theorem, rewrite(graph, theorem.right, [algebra(graph, nothing, ZERO)]))
    return theorem
