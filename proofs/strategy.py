"""Which tactics to try on an expression, in which order, and which result to keep."""

from collections.abc import Iterator

from calculus.data import is_data
from calculus.kernel.equality import reflexivity
from calculus.kernel.theorem import Theorem
from grammar.problem import Problem
from grammar.syntax import Expr, Prob
from grammar.walk import terms
from proofs.identify.complete import complete, exchange
from proofs.identify.patterns import back_door, by_adjustment, direct, front_door
from proofs.identify.projection import reach
from proofs.shorten.formula import shorten, size
from proofs.tactics.probability import as_term
from proofs.tactics.rewriting import chain, rewrite


def candidates(problem: Problem, term: Prob) -> Iterator[Theorem]:
    """Proofs of a simple term in terms of the data, the most familiar first. Shortening is left to the caller."""
    if theorem := direct(problem, term):
        yield theorem
    yield from back_door(problem, term)
    yield from front_door(problem, term)
    exchanged = exchange(problem.graph, term, reach(problem.graph.children, term.do.variables))
    if theorem := by_adjustment(problem, as_term(exchanged.right)):
        yield chain(exchanged, theorem)
    if theorem := complete(problem, term):
        yield theorem


def identify_term(problem: Problem, term: Prob) -> Theorem | None:
    """The candidate with the fewest terms; of those, the first."""
    best = None
    for found in candidates(problem, term):
        theorem = shorten(problem, found)
        if best is None or size(theorem.right)[0] < size(best.right)[0]:
            best = theorem
        if size(best.right)[0] <= 2:
            break
    return best


def identify(problem: Problem, expr: Expr) -> Theorem | None:
    """expr = a formula in the data, or None if no tactic finds one."""
    if is_data(problem, expr):
        return reflexivity(problem.graph, expr)
    found = []
    for term in terms(expr):
        if not is_data(problem, term):
            if not term.simple or (theorem := identify_term(problem, term)) is None:
                return None
            found.append(theorem)
    theorem = rewrite(problem.graph, expr, found)
    return theorem if isinstance(expr, Prob) else shorten(problem, theorem)
