"""Look for countermodels to a problem's query, in any setting."""

from typing import Literal

from grammar.problem import Problem
from proofs.budget import OutOfTime
from proofs.refute.falsify import falsify
from proofs.refute.hedges import by_hedge
from proofs.refute.refutation import Refutation, checked
from proofs.refute.search import Search

QUICK, DEEP = 12, 600  # parts of the graph that are sampled


def refute(
    problem: Problem, depth: Literal["quick", "deep", "all"] = "all", tried: list[str] | None = None
) -> Refutation | None:
    """Checked countermodels, or None, which proves nothing. "deep" goes on from where "quick" ends.

    A line about each method that fails, or that `OutOfTime` interrupts, is added to `tried`.
    """
    assert problem.query is not None
    tried = [] if tried is None else tried
    left, right = problem.query.left, problem.query.right
    if right is not None:
        if depth == "deep":
            return None
        if model := falsify(problem, left, right):
            return checked(problem, [model])
        tried.append("countermodels: both sides agree in random models")
        return None
    search = Search(problem)
    if depth != "deep" and (refutation := by_hedge(search) or search.run(range(QUICK), 3)):
        return refutation
    if depth == "quick":
        return None
    try:
        refutation = search.run(range(QUICK, DEEP), 60)
    except OutOfTime:
        tried.append(f"{_outcome(search)}, until time ran out")
        raise
    if refutation is None:
        tried.append(_outcome(search))
    return refutation


def _outcome(search: Search) -> str:
    start = f"countermodels: no hedge gave any; of {search.tested} subgraphs and choices of levels"
    if search.loose_parts:
        return f"{start}, some fail the rank test, which suggests that the query is not identifiable, but no exact pair was found"
    return f"{start}, all pass the rank test, which suggests that the query is identifiable"
