"""What there is to estimate for a problem: a proved formula, or else proved bounds."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from calculus.claim import assumptions
from grammar.errors import InputError
from grammar.problem import Problem
from grammar.syntax import Expr
from proofs.answer import Answer
from proofs.budget import OutOfTime, remaining, time_limit
from proofs.missing.deletion import deletion
from proofs.prove import settle


class Estimand(NamedTuple):
    """The query lies between the greatest of `lower` and the least of `upper`. An identified one has one formula."""

    lower: Sequence[Expr]
    upper: Sequence[Expr]
    assumptions: Sequence[str]
    formula: Expr | None = None
    naive: Expr | None = None  # on the complete rows


def _bounds(problem: Problem) -> Estimand | None:
    from proofs.bounds.derive import find_bounds

    with suppress(OutOfTime):
        if found := find_bounds(problem):
            return Estimand([b.formula for b in found.lower], [b.formula for b in found.upper], found.assumptions)
    return None


def find_estimand(problem: Problem) -> tuple[Answer, Estimand | None]:
    assert problem.query is not None
    if problem.query.right is not None:
        advice = "`docalc graph FILE TABLE` tests independences"
        raise InputError(f"the query must be a quantity, not an equation or an independence; {advice}")
    with time_limit(0.8 * remaining()):
        answer = settle(problem)
    if answer.theorem is None:
        return answer, _bounds(problem)
    formula, naive = answer.theorem.right, deletion(problem) if problem.indicators else None
    return answer, Estimand([formula], [formula], assumptions(answer.theorem), formula, naive and naive.formula)
