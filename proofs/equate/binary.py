"""What binary variables add: complements, and monotonicity."""

from collections.abc import Iterator

from calculus.kernel.counterfactual import consistency, defiance, monotonicity, same_events
from calculus.kernel.probability import binary_sum, marginalisation
from calculus.kernel.theorem import Theorem
from grammar.events import NOTHING, Atom, events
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


def _has_both_values(term: Prob, atom: Atom) -> bool:
    return all(atom._replace(value=value) in term.outcome for value in "01")


def monotone_form(graph: Graph, term: Prob) -> Theorem | None:
    """A joint of both responses of a monotone variable, in terms of one response at a time."""
    for cause, effect in graph.monotone:
        atoms = list(term.outcome.only(1 << effect))
        if len(atoms) < 2 or term.do or any(not isinstance(atom.value, str) for atom in atoms):
            continue
        if defiance(cause, effect) <= term.outcome:
            return monotonicity(graph, term)
        worlds = [events(Atom(cause, value)) for value in "01"]
        responses = [next((atom for atom in atoms if atom.world is world), None) for world in worlds]
        if responses[0] and responses[1]:
            untreated, treated = responses[0], responses[1]
            if not _has_both_values(term, untreated) and not _has_both_values(term, treated):
                return complement(graph, term, untreated if untreated.value == "0" else treated)
            continue
        for atom in (atom for atom in atoms if atom.world not in worlds):
            for world in worlds:
                other = term.but(outcome=term.outcome - events(atom) | events(atom._replace(world=world)))
                if same_events(graph, term, other, consistent=True):
                    return consistency(graph, term, other)
        factual = any(atom.world is NOTHING for atom in atoms)
        if factual and any(responses) and not any(not atom.world for atom in term.outcome.only(1 << cause)):
            extended = extend(graph, term, 1 << cause)
            return chain(extended, binary_sum(graph, 1 << cause, extended.right.children[0]))
    return None
