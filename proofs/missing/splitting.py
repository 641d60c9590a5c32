"""Taking an indicator's two values apart."""

from calculus.kernel.equality import case_split
from calculus.kernel.probability import binary_sum
from calculus.kernel.theorem import Theorem
from grammar.events import Atom, fixed
from grammar.masks import bits
from grammar.problem import Graph, Problem
from grammar.syntax import ONE, Prob, addition, difference, numeric, product
from grammar.walk import substitute, terms
from proofs.missing.factorisation import Solver
from proofs.tactics.probability import as_term, extend
from proofs.tactics.rewriting import Chain, algebra, chain, flip, rewrite


def both_values(graph: Graph, term: Prob, indicators: int) -> Theorem:
    """P(a | b) = P(a, R=0 | b) + P(a, R=1 | b), and so on for each indicator."""
    calculation = Chain(graph, term)
    for indicator in bits(indicators):
        halves = []
        for part in terms(calculation.last):
            summed = extend(graph, part, 1 << indicator)
            halves.append(chain(summed, binary_sum(graph, 1 << indicator, summed.right.children[0])))
        calculation.rewrite(*halves)
    return calculation.theorem


def each_term(start: Theorem, solve: Solver) -> Theorem | None:
    """Go on from a theorem by recovering each term of its right side."""
    found = []
    for part in terms(start.right):
        if (theorem := solve(part)) is None:
            return None
        found.append(theorem)
    return chain(start, rewrite(start.graph, start.right, found))


def complement(problem: Problem, term: Prob, indicator: int) -> Theorem | None:
    """P(a, R=1 | b) = P(a | b) - P(a, R=0 | b), if the term is about the rows where something is missing."""
    graph, rest = problem.graph, term.outcome.without(1 << indicator)
    if term.outcome.value(indicator) in (None, 0, problem.recorded) or not rest:
        return None
    whole = both_values(graph, term.but(outcome=rest), 1 << indicator)
    other = term.but(outcome=rest | fixed(1 << indicator, problem.recorded))
    expanded = rewrite(graph, difference(whole.left, other), [whole])
    return chain(algebra(graph, term, expanded.right), flip(expanded))


def by_cases(graph: Graph, term: Prob, indicator: int) -> Theorem:
    """P(a, r) = (1 - r) P(a, R=0) + r P(a, R=1): one formula for a free symbol whose values need different ones."""
    at_0, at_1 = (as_term(substitute(term, {(indicator, 0): value})) for value in "01")
    r = numeric(indicator, 0)
    mixed = addition(product(difference(ONE, r), at_0), product(r, at_1))
    cases = (algebra(graph, at, substitute(mixed, {(indicator, 0): value})) for at, value in ((at_0, "0"), (at_1, "1")))
    return case_split(graph, term, mixed, Atom(indicator, 0), *cases)
