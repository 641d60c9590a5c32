"""The tactics of data fusion, in the order in which to try them."""

from collections.abc import Iterator

from calculus.kernel.positivity import positive
from calculus.kernel.theorem import Theorem
from grammar.problem import Problem
from grammar.syntax import Prob
from proofs.fusion.selection import by_districts
from proofs.search.general import conclude, find, generalise, is_quick
from proofs.search.peeling import peel
from proofs.search.plans import Plan
from proofs.search.studies import Library
from proofs.search.terms import Term


def candidates(problem: Problem, term: Prob, *, districts: bool = True) -> Iterator[Theorem]:
    """Proofs of a simple term from several studies, or from a biased one. Each has fewer terms than the one before.

    This takes polynomial time, or a few milliseconds. `districts` adds the complete algorithm for biased studies.
    """
    if term.simple and positive(problem.graph, term):
        library = Library(problem)
        goal, values = generalise(library, term)
        cost = float("inf")
        for plan in _plans(library, goal, districts):
            if plan.cost < cost:
                cost = plan.cost
                yield conclude(library, plan, values)
            if cost <= 2:
                return


def _plans(library: Library, goal: Term, districts: bool) -> Iterator[Plan]:
    if is_quick(library, goal):
        # On a small diagram the exhaustive search is the quickest way to learn that there is nothing to find.
        if isinstance(found := find(library, goal), str):
            return
        yield found
    elif plan := peel(library, goal):
        yield plan
    if districts and (plan := by_districts(library, goal)):
        yield plan
