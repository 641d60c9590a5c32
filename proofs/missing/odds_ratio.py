"""The full law by odds ratios, one pattern of missingness after another.

If X ⫫ Rx given everything else, X has the same conditional law where it is missing as where it is recorded, and that
pattern has one gap fewer. A joint law is fixed by its conditionals (Brook's lemma), which gives the law of all the
variables that a pattern lacks. The condition fails only where the full law is not identifiable.
"""

from calculus.diagram import Separation, separated
from calculus.kernel.probability import chain_rule, factor_out, marginalisation
from calculus.kernel.theorem import Theorem
from grammar.events import NOTHING, Events, fixed
from grammar.masks import bits, mask_of, union
from grammar.problem import Graph, Problem
from grammar.syntax import ONE, Prob, product, quotient
from grammar.walk import terms
from proofs.budget import checkpoint
from proofs.missing.complete_cases import ignorable, recorded
from proofs.missing.factorisation import Solver
from proofs.missing.splitting import both_values, by_cases, each_term
from proofs.tactics.moves import must_convert
from proofs.tactics.probability import as_term, normalise
from proofs.tactics.rewriting import Chain, chain, flip, named, over, summed

MOST_INDICATORS = 8
"""The formula has a part for each pattern of missingness."""


def from_conditionals(graph: Graph, term: Prob, a: Events) -> Theorem:
    """P(a, b | c) = P(b | a, c) / sum_b [P(b | a, c) / P(a | b, c)], for symbols at index 0."""
    b = term.outcome - a
    a_first, b_first = chain_rule(graph, term, a), chain_rule(graph, term, b)
    (b_given_a, p_a), (a_given_b, p_b) = a_first.right.children, b_first.right.children
    inverse = quotient(ONE, p_a)
    odds = (
        Chain(graph, quotient(b_given_a, a_given_b))
        .algebra(product(quotient(a_first.right, b_first.right), quotient(p_b, p_a)))
        .rewrite(over(graph, flip(a_first), flip(b_first)))
        .algebra(product(inverse, p_b))
        .theorem
    )
    total = Chain(graph, summed(b.variables, odds).left).then(summed(b.variables, odds))
    total.then(factor_out(graph, b.variables, inverse, p_b)).rewrite(marginalisation(graph, as_term(p_b), b))
    calculation = Chain(graph, term).then(a_first).algebra(quotient(b_given_a, total.last))
    return named(calculation.then(over(graph, b_given_a, flip(total.theorem))).theorem, "probability")


class _Patterns:
    """The cells P(v, r | context) of one joint. `hides` gives the variables of each indicator."""

    def __init__(self, problem: Problem, hides: dict[int, int], direct: Solver) -> None:
        self.problem, self.graph, self.hides, self.direct = problem, problem.graph, hides, direct
        self._cells: dict[Prob, Theorem | None] = {}

    def cell(self, term: Prob) -> Theorem | None:
        if term not in self._cells:
            checkpoint()
            found = self._cell(term)
            self._cells[term] = found and named(found)
        return self._cells[term]

    def _cell(self, term: Prob) -> Theorem | None:
        gaps = [r for r in self.hides if term.outcome.value(r) != self.problem.recorded]
        if not gaps:
            return self.direct(term)
        split = chain_rule(self.graph, term, term.outcome.without(union(self.hides[r] for r in gaps)))
        unseen = split.right.children[0]
        return each_term(split, lambda part: self._unseen(part, term, gaps) if part is unseen else self.direct(part))

    def _unseen(self, term: Prob, cell: Prob, gaps: list[int]) -> Theorem | None:
        """The law of the variables behind some of a cell's gaps, given all else."""
        if found := self.direct(term):
            return found
        first, *others = gaps
        own = term.outcome.only(self.hides[first])
        if others:
            split = from_conditionals(self.graph, term, own)
            return each_term(split, lambda part: self._unseen(part, cell, [first] if part.outcome is own else others))
        filled = term.but(given=term.given.without(1 << first) | fixed(1 << first, self.problem.recorded))
        ratio = normalise(self.graph, filled, filled.given - cell.given)
        return each_term(chain(must_convert(self.graph, term, filled), ratio), self.cell)


def _hides(problem: Problem, term: Prob) -> dict[int, int] | None:
    """The variables of each indicator that the conditions do not settle, if the odds-ratio condition holds."""
    graph, hides = problem.graph, {}
    needed = recorded(problem, term.outcome.variables | term.given.variables) - term.given - term.do
    if needed.variables & (term.given.variables | term.do.variables | problem.indicators_of(term.given.variables)):
        return None
    everything = term.variables | needed.variables
    for r in bits(needed.variables):
        hides[r] = mask_of(v for v, own in problem.indicators.items() if own == r) & term.outcome.variables
        if not separated(graph, Separation(hides[r], 1 << r, everything & ~hides[r] & ~(1 << r), term.do.variables)):
            return None
    return hides if 0 < len(hides) <= MOST_INDICATORS else None


def odds_ratios(problem: Problem, term: Prob, direct: Solver) -> Theorem | None:
    """A joint as the sum of its cells over the patterns of missingness."""
    graph = problem.graph
    free = ignorable(graph, term, recorded(problem, term.variables))
    for added in dict.fromkeys((free, NOTHING)):
        start = term.but(given=term.given | added)
        if hides := _hides(problem, start):
            calculation = Chain(graph, term).then(must_convert(graph, term, start))
            calculation.then(both_values(graph, start, mask_of(hides) & ~start.variables))
            for r in bits(mask_of(hides) & start.outcome.plain):
                calculation.rewrite(*(by_cases(graph, part, r) for part in terms(calculation.last)))
            if found := each_term(calculation.theorem, _Patterns(problem, hides, direct).cell):
                return found
    return None
