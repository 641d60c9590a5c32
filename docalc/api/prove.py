"""`docalc.prove`."""

from docalc.api.problems import Source, as_problem, with_query
from docalc.api.results import Result
from proofs.budget import time_limit
from proofs.layout.derive import Detail
from proofs.prove import TIMEOUT, settle


def prove(
    problem: Source,
    query: str | None = None,
    *,
    timeout: float | None = TIMEOUT,
    refute: bool = True,
    all_formulas: bool = False,
    detail: Detail = "rules",
    **sections: str,
) -> Result:
    """Prove or refute a problem's query.

    `problem` is a problem's text, a `pathlib.Path`, `"example:NAME"` or a NetworkX graph. `query` and other keywords
    supply sections, as in `given="P(X, Y)"`. Raises `InputError` on bad input.
    """
    with time_limit(timeout):
        read = with_query(as_problem(problem, query, **sections))
        return Result(settle(read, refute=refute, all_formulas=all_formulas), detail)
