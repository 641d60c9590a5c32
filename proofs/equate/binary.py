"""What binary variables add: complements, and monotonicity."""

from collections.abc import Iterator
from itertools import product

from calculus.kernel.counterfactual import conflict, conflicts, consistency, defiance, monotonicity, same_events
from calculus.kernel.probability import binary_sum, marginalisation
from calculus.kernel.theorem import Theorem
from grammar.events import Atom, events
from grammar.problem import Graph
from grammar.syntax import Prob, addition, difference, negative
from grammar.walk import lift
from proofs.tactics.probability import as_term, extend
from proofs.tactics.rewriting import algebra, chain, flip, plus


def literal_atoms(graph: Graph, term: Prob) -> Iterator[Atom]:
    """The outcomes of a joint that give a binary variable a literal."""
    if not term.given:
        yield from (
            atom for atom in term.outcome.rest if graph.binary >> atom.variable & 1 and atom.value in ("0", "1")
        )


def complement(graph: Graph, term: Prob, atom: Atom) -> Theorem:
    """P(a, X=1) = P(a) - P(a, X=0), for a joint."""
    bound = 1 << atom.variable
    (moved,) = as_term(lift(term.but(outcome=events(atom)), bound)).outcome
    inner, symbol = as_term(lift(term, bound)), events(moved._replace(value=0))
    inner = inner.but(outcome=inner.outcome - events(moved) | symbol)
    cases = binary_sum(graph, bound, inner)
    other = cases.right.children[atom.value == "0"]
    total = plus(graph, chain(flip(cases), marginalisation(graph, inner, symbol)), negative(other))
    return chain(algebra(graph, term, difference(addition(*cases.right.children), other)), total)


def monotone_form(graph: Graph, term: Prob) -> Theorem | None:
    """A joint of both responses of a monotone variable, in terms of one response at a time."""
    for cause, effect in graph.monotone:
        atoms = list(term.outcome.only(1 << effect))
        if len(atoms) < 2 or term.do or any(not isinstance(atom.value, str) for atom in atoms):
            continue
        if conflicts(graph, term):
            return conflict(graph, term)
        if defiance(cause, effect) <= term.outcome:
            return monotonicity(graph, term)
        worlds, named = [events(Atom(cause, value)) for value in "01"], term
        for atom, world in product(atoms, worlds):
            other = named.but(outcome=named.outcome - events(atom) | events(atom._replace(world=world)))
            if atom in named.outcome and atom.world not in worlds and same_events(graph, term, other, consistent=True):
                named = other
        responses = {atom.world: atom for atom in named.outcome.only(1 << effect) if atom.world in worlds}
        if named is not term and (len(responses) == 2 or len(named.outcome) < len(term.outcome)):
            return consistency(graph, term, named)
        if len(responses) == 2:
            untreated, treated = (responses[world] for world in worlds)
            return complement(graph, term, untreated if untreated.value == "0" else treated)
        factual = any(not atom.world for atom in atoms)
        if factual and responses and all(atom.world for atom in term.outcome.only(1 << cause)):
            extended = extend(graph, term, 1 << cause)
            return chain(extended, binary_sum(graph, 1 << cause, extended.right.children[0]))
    return None
