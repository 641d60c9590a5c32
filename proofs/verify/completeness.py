"""Whether a derivation answers its query."""

from collections.abc import Iterable

from calculus.data import is_data
from grammar.problem import Problem
from grammar.syntax import Expr, Prob
from grammar.walk import in_order
from proofs.equate.lemmas import match
from proofs.equate.prover import Equation
from proofs.equate.theory import as_action, with_terms
from proofs.verify.findings import Gap


def _plain(expr: Expr) -> Expr:
    return with_terms(expr, as_action)


def _stands_for(problem: Problem, line: Expr, wanted: Expr) -> bool:
    """Is the line what is wanted, but for its symbols, its notation and the order of its parts?"""
    return match(_plain(line), _plain(wanted)) is not None or bool(Equation(problem, line, wanted).by_algebra())


def _wanting(problem: Problem, last: Expr, settled: list[Expr]) -> tuple[Expr, ...]:
    """The terms of a line that are not data, and lie in no part with which a complete chain starts."""

    def covered(part: Expr) -> bool:
        if isinstance(part, Prob) and is_data(problem, part):
            return True
        return any(match(start, part) is not None for start in settled)

    def below(part: Expr) -> Iterable[Expr]:
        return () if covered(part) else part.children

    return tuple(part for part in in_order([_plain(last)], below) if isinstance(part, Prob) and not covered(part))


def find_gap(problem: Problem) -> Gap | None:
    query, chains = problem.query, [[line.expr for line in chain] for chain in problem.chains]
    if query is None:
        return None
    if query.right is not None:
        sides = query.left, query.right
        exact = any(all(side in chain for side in sides) for chain in chains)
        ends = ((chain[0], chain[-1])[::way] for chain in chains for way in (1, -1))
        joined = exact or any(_stands_for(problem, a, sides[0]) and _stands_for(problem, b, sides[1]) for a, b in ends)
        return None if joined else Gap()
    settled: list[Expr] = []
    pending = chains
    while True:
        still = []
        for chain in pending:
            if _wanting(problem, chain[-1], settled):
                still.append(chain)
            else:
                settled.append(_plain(chain[0]))
        if len(still) == len(pending):
            break
        pending = still
    main = [chain for chain in chains if chain[0] is query.left]
    if any(chain not in pending for chain in main):
        return None
    main += [chain for chain in chains if chain not in main and _stands_for(problem, chain[0], query.left)]
    if any(chain not in pending for chain in main):
        return None
    return Gap(main[0][-1], _wanting(problem, main[0][-1], settled)) if main else Gap()
