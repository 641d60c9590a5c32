"""The laws of probability as they are used on paper."""

from collections.abc import Sequence

from calculus.kernel.equality import reflexivity
from calculus.kernel.probability import chain_rule, marginalisation
from calculus.kernel.theorem import Theorem
from grammar.events import Events, Symbol, Value
from grammar.problem import Graph
from grammar.syntax import Prob, prob, quotient
from grammar.walk import lift
from proofs.tactics.rewriting import Chain, chain, flip, over, summed, times


def as_term(expr: object) -> Prob:
    assert isinstance(expr, Prob)
    return expr


def generalise(term: Prob) -> tuple[Prob, dict[Symbol, Value]]:
    """A simple term with every value at symbol 0, and the substitution that gives the term back."""
    sides = (term.outcome, term.do, term.given)
    outcome, do, given = (Events.of(side.variables) for side in sides)
    values = {(atom.variable, 0): atom.value or 0 for side in sides for atom in side.rest}
    return prob(outcome, do, given, term.population), values


def extend(graph: Graph, term: Prob, more: Events | int) -> Theorem:
    """P(a | c) = sum_b P(a, b | c), where b is a mask, or atoms at index 0 as they are written inside the sum."""
    more = Events.of(more) if isinstance(more, int) else more
    if not more:
        return reflexivity(graph, term)
    inner = as_term(lift(term, more.variables))
    return flip(marginalisation(graph, inner.but(outcome=inner.outcome | more), more))


def total_probability(graph: Graph, term: Prob, more: Events | int) -> Theorem:
    """P(a | c) = sum_b P(a | b, c) P(b | c)."""
    more = Events.of(more) if isinstance(more, int) else more
    extended = extend(graph, term, more)
    if not more:
        return extended
    return chain(extended, summed(more.variables, chain_rule(graph, as_term(extended.right.children[0]), more)))


def factorise(graph: Graph, term: Prob, blocks: Sequence[Events]) -> Theorem:
    """P(a, b, c | d) = P(c | a, b, d) P(b | a, d) P(a | d), for the blocks a, b, c of the outcome."""
    if len(blocks) < 2:
        return reflexivity(graph, term)
    # Halving keeps the proof of n factors at size n log n.
    early, late = blocks[: len(blocks) // 2], blocks[len(blocks) // 2 :]
    split = chain_rule(graph, term, join(early))
    second, first = map(as_term, split.right.children)
    return chain(split, times(graph, factorise(graph, second, late), factorise(graph, first, early)))


def join(blocks: Sequence[Events]) -> Events:
    plain = 0
    for block in blocks:
        plain |= block.plain
    return Events.of(plain, (atom for block in blocks for atom in block.rest))


def ratio(graph: Graph, term: Prob, moved: Events) -> Theorem:
    """P(a | b, c) = P(a, b | c) / P(b | c), where b is `moved`. Assumes P(b | c) is not zero, if it may be."""
    if not moved:
        return reflexivity(graph, term)
    split = chain_rule(graph, term.but(outcome=term.outcome | moved, given=term.given - moved), moved)
    divisor = split.right.children[1]
    return (
        Chain(graph, term)
        .algebra(quotient(split.right, divisor), [divisor])
        .then(over(graph, flip(split), divisor))
        .theorem
    )


def normalise(graph: Graph, term: Prob, moved: Events) -> Theorem:
    """P(a | b, c) = P(a, b | c) / sum_a P(a, b | c), for a simple term."""
    split = ratio(graph, term, moved)
    if not moved:
        return split
    joint, divisor = split.right.children
    return chain(split, over(graph, joint, extend(graph, as_term(divisor), term.outcome.variables)))
