"""Plans: proofs that are priced at once and built only if they are chosen."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence

from calculus.kernel.equality import reflexivity
from calculus.kernel.probability import chain_rule, factor_out, marginalisation
from calculus.kernel.theorem import Theorem
from grammar.events import Events, Symbol, Value
from grammar.problem import Graph
from grammar.syntax import ONE, product, quotient
from grammar.walk import recurse
from proofs.budget import checkpoint
from proofs.search.terms import Term, equate
from proofs.tactics.probability import extend, factorise, normalise, ratio
from proofs.tactics.rewriting import Chain, chain, flip, instance, named, over, summed, times


class Plan:
    """`term` equals a formula of `cost` data terms. `step` proves it from the graph and the theorems of `parts`."""

    __slots__ = ("cost", "parts", "step", "term")

    def __init__(self, term: Term, step: Callable[..., Theorem], *parts: Plan) -> None:
        self.term, self.step, self.parts = term, step, parts
        self.cost: int = sum(part.cost for part in parts) or 1


def carry_out(graph: Graph, plan: Plan) -> Theorem:
    def step(part: Plan) -> Generator[Plan, Theorem, Theorem]:
        checkpoint()
        premises = []
        for below in part.parts:
            premises.append((yield below))
        return part.step(graph, *premises)

    return recurse(step, plan)


def cheapest(*plans: Plan | None) -> Plan | None:
    return min(filter(None, plans), key=lambda plan: plan.cost, default=None)


def given(term: Term) -> Plan:
    """A term that is data."""
    return Plan(term, lambda graph: reflexivity(graph, term.prob))


def lemma(plan: Plan) -> Plan:
    return Plan(plan.term, lambda _, theorem: named(theorem), plan)


def moved(term: Term, equal: Plan) -> Plan:
    """By the do-calculus and the transport rule."""
    if term == equal.term:
        return equal
    return Plan(term, lambda graph, theorem: chain(equate(graph, term, equal.term), theorem), equal)


def instantiated(term: Term, general: Plan) -> Plan:
    """From the term with symbols in place of some literals."""
    if term == general.term:
        return general
    atoms = (term.literals - general.term.literals).rest
    values: dict[Symbol, Value] = {(atom.variable, 0): str(atom.value) for atom in atoms}
    return Plan(term, lambda _, theorem: instance(theorem, values), general)


def factorised(term: Term, blocks: Sequence[Plan]) -> Plan:
    """P(a | c) = sum_z ... P(b2 | b1, c) P(b1 | c), where the blocks b1, b2, ... make up A and Z."""
    joint = term.but(sum(block.term.outcome for block in blocks), term.given)
    bound = joint.outcome & ~term.outcome

    def step(graph: Graph, *theorems: Theorem) -> Theorem:
        split = factorise(graph, joint.prob, [joint.events(block.term.outcome) for block in blocks])
        body = chain(split, times(graph, *reversed(theorems)) if theorems[1:] else theorems[0])
        return chain(extend(graph, term.prob, bound), summed(bound, body))

    return Plan(term, step, *blocks) if bound or blocks[1:] else blocks[0]


def normalised(term: Term, joint: Plan) -> Plan:
    """P(a | m, c) = P(a, m | c) / sum_a P(a, m | c). The joint has symbols for A."""
    general = term.freed(term.outcome)

    def step(graph: Graph, above: Theorem, below: Theorem) -> Theorem:
        start = normalise(graph, general.prob, term.events(term.given & ~joint.term.given))
        return chain(start, over(graph, above, summed(term.outcome, below)))

    return instantiated(term, Plan(general, step, joint, joint))


def conditioned(term: Term, joint: Plan, margin: Plan) -> Plan:
    """P(a | m, c) = P(a, m | c) / P(m | c)."""

    def step(graph: Graph, above: Theorem, below: Theorem) -> Theorem:
        return chain(ratio(graph, term.prob, term.events(margin.term.outcome)), over(graph, above, below))

    return Plan(term, step, joint, margin)


def _divide(graph: Graph, term: Term, joint: Term) -> Theorem:
    split = chain_rule(graph, joint.prob, term.events(term.outcome))
    divisor = split.right.children[0]
    calculation = Chain(graph, term.prob).algebra(quotient(split.right, divisor))
    return calculation.then(over(graph, flip(split), divisor)).theorem


def divided(term: Term, joint: Plan, conditional: Plan) -> Plan:
    """P(a | c) = P(a, b | c) / P(b | a, c)."""

    def step(graph: Graph, above: Theorem, below: Theorem) -> Theorem:
        return chain(_divide(graph, term, joint.term), over(graph, above, below))

    return Plan(term, step, joint, conditional)


def by_odds(term: Term, forward: Plan, backward: Plan) -> Plan:
    """The odds-ratio rule: P(a | c) = 1 / sum_b P(b | a, c) / P(a | b, c). `forward` gives P(b | a, c)."""
    b = forward.term.outcome
    a, joint, other = term.prob, term.but(term.outcome | b, term.given).prob, term.but(b, term.given).prob

    def step(graph: Graph, above: Theorem, below: Theorem) -> Theorem:
        # P(b | c) / P(a | c) = P(b | a, c) / P(a | b, c), and the left side sums to 1 / P(a | c).
        both = chain(flip(chain_rule(graph, joint, Events.of(b))), chain_rule(graph, joint, a.outcome))
        inverse, divisor = quotient(ONE, a), product(a, below.left)
        bayes = (
            Chain(graph, product(inverse, other))
            .algebra(quotient(both.left, divisor))
            .then(over(graph, both, divisor))
            .algebra(quotient(above.left, below.left))
            .then(over(graph, above, below))
        )
        total = chain(
            flip(times(graph, inverse, marginalisation(graph, other, Events.of(b)))),
            flip(factor_out(graph, b, inverse, other)),
            summed(b, bayes.theorem),
        )
        return Chain(graph, a).algebra(quotient(ONE, inverse)).then(over(graph, ONE, total)).theorem

    return Plan(term, step, forward, backward)
