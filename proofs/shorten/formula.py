"""The pass that shortens a formula, from its terms upwards, within a budget."""

from collections.abc import Generator
from itertools import chain as joined

from calculus.kernel.theorem import Theorem
from grammar.masks import bits
from grammar.problem import Problem
from grammar.syntax import Addition, Expr, Numeric, Prob, Sum
from grammar.walk import parts, recurse
from proofs.budget import OutOfTime, checkpoint
from proofs.shorten.additions import collect, factor_common
from proofs.shorten.fractions import fraction
from proofs.shorten.merging import cancellations, drop_idle, mergers, sum_out
from proofs.shorten.sums import nest, opened, prenex
from proofs.tactics.rewriting import Chain, chain, summed, within

MAX_TERMS = 400
"""A formula that would have more terms if it were written out in full is left as it is."""

MAX_FACTORS = 30
MAX_GUARD_WORK = 100_000
"""Conditions are tried one by one only while their number, times the size of the diagram, is below this."""


def size(expr: Expr) -> tuple[int, int]:
    """How long a formula is when written out in full: its terms, and its symbols."""
    sizes: dict[Expr, tuple[int, int]] = {}
    for part in parts(expr):
        own = part.variables if isinstance(part, Prob) else part.bound if isinstance(part, Sum) else 0
        terms = isinstance(part, Prob) + sum(sizes[child][0] for child in part.children)
        sizes[part] = terms, own.bit_count() + sum(sizes[child][1] for child in part.children)
    return sizes[expr]


def shorten(problem: Problem, theorem: Theorem) -> Theorem:
    """The theorem, carried on to a right side that is no longer. What was data stays data."""
    for _ in range(4):
        before = size(theorem.right)
        if before[0] > MAX_TERMS or before[1] * len(problem.graph.names) > MAX_GUARD_WORK:
            break
        try:
            step = simplify(problem, theorem.right)
        except OutOfTime:
            break
        after = size(step.right)
        if after > before:
            break
        theorem = chain(theorem, step)
        if after == before:
            break
    return theorem


def simplify(problem: Problem, expr: Expr) -> Theorem:
    graph = problem.graph

    def step(part: Expr) -> Generator[Expr, Theorem, Theorem]:
        checkpoint()
        calculation = Chain(graph, part)
        if isinstance(part, Prob):
            return calculation.then(drop_idle(problem, part)).theorem
        children = []
        for child in part.children:
            found = yield child
            children.append(found if found.right is not child else None)
        calculation.then(within(graph, part, children))
        tidy = _addition if isinstance(calculation.last, Addition) else _sum_of_products
        if (found := tidy(problem, calculation.last)).right is not found.left:
            calculation.then(found)
        return calculation.theorem

    return recurse(step, expr)


def _addition(problem: Problem, expr: Expr) -> Theorem:
    calculation = Chain(problem.graph, expr).then(collect(problem.graph, expr))
    while len(calculation.last.children) <= MAX_FACTORS and (found := factor_common(problem.graph, calculation.last)):
        calculation.then(found)
    return calculation.theorem


def _sum_of_products(problem: Problem, expr: Expr) -> Theorem:
    graph = problem.graph
    bound, body = opened(expr)
    if len(fraction(graph, body).factors) > MAX_FACTORS:
        return Chain(graph, expr).theorem
    calculation = Chain(graph, expr).then(prenex(graph, expr) if bound else None)
    flat = calculation.last
    while found := _reduction(problem, calculation.last):
        calculation.then(found)
    if not bound:
        return calculation.algebra(fraction(graph, calculation.last).expr).theorem
    calculation.then(nest(graph, calculation.last))
    # Sums that were brought out to no purpose go back to where the tactic had put them, unless that is longer.
    if flat is not expr and size(calculation.last) >= size(expr) and not _has_mean(flat):
        return nest(graph, expr)
    return calculation.theorem


def _has_mean(expr: Expr) -> bool:
    return any(isinstance(factor, Numeric) for factor in opened(expr)[1].children)


def _reduction(problem: Problem, expr: Expr) -> Theorem | None:
    """One step that removes a sum or a term."""
    bound, body = opened(expr)
    if len(fraction(problem.graph, body).factors) > MAX_FACTORS:
        return None
    for variable in reversed(list(bits(bound))):
        if found := sum_out(problem, body, variable):
            return summed(bound & ~(1 << variable), found)
    found = next(joined(cancellations(problem, body), mergers(problem, body, bound) if bound else ()), None)
    return found and summed(bound, found)
