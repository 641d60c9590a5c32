"""A checked "no"."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from calculus.models.factor import ModelError
from calculus.models.model import Model
from calculus.models.refutation import Witness, check_refutation
from calculus.models.saved import to_json
from grammar.problem import Problem
from grammar.syntax import Expr, Prob


class Hedge(NamedTuple):
    """The c-factor of `district` is needed for `term`, and no source separates it from the rest of its forest."""

    term: Prob
    district: int
    forests: tuple[int, ...]  # empty if every source acts on the district, or differs in it


class Refutation(NamedTuple):
    models: list[dict[str, Any]]  # as JSON
    witness: Witness
    hedge: Hedge | None = None


def checked(
    problem: Problem, models: Sequence[Model], equation: tuple[Expr, Expr] | None = None, hedge: Hedge | None = None
) -> Refutation | None:
    """The models as a refutation, if the trusted check accepts them as they will be saved."""
    try:
        saved = [to_json(problem, model) for model in models]
        return Refutation(saved, check_refutation(problem, saved, equation), hedge)
    except ModelError:
        return None
