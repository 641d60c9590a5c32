"""Checking a saved result of `verify`: that each proved step holds, and that each false step fails.

Whether a reason is the right one, and whether the derivation is complete, are not claims about models, and are not
checked here.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from calculus.certificate import replay
from calculus.check import saved_problem
from calculus.claim import assumptions, require_equation
from calculus.kernel.theorem import Refused, require
from grammar.problem import Problem
from grammar.syntax import Expr

_FAULTS = ("false", "wrong_reason", "undecided")


def _check_step(problem: Problem, step: Mapping[str, Any], left: Expr, right: Expr) -> None:
    verdict = step.get("verdict")
    require(verdict in ("valid", *_FAULTS), "it has no verdict")
    if verdict == "false":
        from calculus.models.factor import ModelError
        from calculus.models.refutation import check_refutation

        try:
            check_refutation(problem, step.get("models"), (left, right))
        except ModelError as error:
            raise Refused(str(error)) from error
    elif verdict != "undecided":
        theorem = replay(problem.graph, step.get("certificate"))
        require_equation(problem.graph, theorem, left, right)
        require(step.get("assumptions") == assumptions(theorem), "its assumptions are not those of its proof")


def check_steps(result: Mapping[str, Any]) -> None:
    """Raises `Refused` unless every step's evidence is about that step of the stated problem, and the verdict fits."""
    problem, steps = saved_problem(result), result.get("steps")
    sides = [(before.expr, after.expr) for chain in problem.chains for before, after in pairwise(chain)]
    if not isinstance(steps, list) or not all(isinstance(step, Mapping) for step in steps):
        raise Refused("`steps` is not a list of objects")
    require(problem.chains, "its problem has no derivation")
    require(len(steps) == len(sides), f"it judges {len(steps)} steps, and its problem has {len(sides)}")
    for number, (step, (left, right)) in enumerate(zip(steps, sides, strict=True), 1):
        try:
            _check_step(problem, step, left, right)
        except Refused as error:
            raise Refused(f"step {number}: {error}") from error
    verdicts = [step["verdict"] for step in steps]
    worst = next((fault for fault in _FAULTS if fault in verdicts), None)
    require(result.get("verdict") in ((worst,) if worst else ("valid", "incomplete")), "the steps give another verdict")
    require(result.get("first_bad_step") == (worst and verdicts.index(worst) + 1), "another step is the first bad one")
    require(worst != "undecided", 'the verdict "undecided" has no evidence to check')
