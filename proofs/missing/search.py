"""The tactics for incomplete data, tried on a term and on the goals that they set one another."""

from collections.abc import Iterator
from functools import partial

from calculus.kernel.theorem import Theorem
from grammar.events import Atom, Events, Symbol, Value
from grammar.masks import bits, mask_of, union
from grammar.problem import Problem
from grammar.syntax import Prob
from proofs.budget import checkpoint
from proofs.missing.complete_cases import complete_cases, reductions
from proofs.missing.division import divide, interventions
from proofs.missing.factorisation import ordered_factorisation
from proofs.missing.odds_ratio import odds_ratios
from proofs.missing.splitting import both_values, by_cases, complement, each_term
from proofs.missing.widening import Widener
from proofs.tactics.moves import convert, must_convert
from proofs.tactics.probability import as_term
from proofs.tactics.rewriting import chain


class Spent(Exception):
    """The search has tried as many terms as it may."""


class Search:
    """Effort 0 is complete cases, and effort 1 ordered factorisation. Each higher one divides by, or multiplies,
    terms that take less. All of them also work on a larger joint.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, self.graph, self.widen = problem, problem.graph, Widener(problem)
        self.allowance = 0
        self._solved: dict[tuple[Prob, int], Theorem | None] = {}
        self._joints: dict[tuple[object, Prob, int], Theorem | None] = {}
        self._reduced: dict[Prob, list[Prob]] = {}
        known = [source.term for source in problem.sources]
        literals = mask_of(a.variable for term in known for a in term.outcome.rest + term.do.rest + term.given.rest)
        self._pinned = literals | problem.indicators_of(-1) | problem.selection
        self._experimental = any(term.do or term.population != known[0].population for term in known)
        unmasked = union(term.variables & ~proxies for term, proxies in problem.sources)
        self._self_masked = mask_of(
            v
            for v, r in problem.indicators.items()
            if (self.graph.parents[r] | self.graph.spouses[r]) >> v & 1 and not self._experimental
        )
        self._self_masked &= ~unmasked

    def general(self, term: Prob) -> tuple[Prob, dict[Symbol, Value]]:
        """The term with symbol 0 for each value but the literals that the data depend on, and the way back."""
        values: dict[Symbol, Value] = {}

        def side(events: Events) -> Events:
            loose = [a for a in events.rest if isinstance(a.value, int) or not self._pinned >> a.variable & 1]
            values.update(((a.variable, 0), a.value or 0) for a in loose)
            return (
                events - Events.of(0, loose) | Events.of(0, (Atom(a.variable, 0) for a in loose)) if loose else events
            )

        return term.but(outcome=side(term.outcome), do=side(term.do), given=side(term.given)), values

    def hopeless(self, term: Prob) -> bool:
        """Is an outcome next to its own indicator, with nothing to tell of its missing values?"""
        return bool(self.problem.indicators_of(term.outcome.variables & self._self_masked) & ~term.variables)

    def direct(self, term: Prob) -> Theorem | None:
        self.allowance -= 1
        if self.allowance < 0:
            raise Spent
        if (term, 0) not in self._solved:
            checkpoint()
            self._solved[term, 0] = complete_cases(self.problem, term)
        return self._solved[term, 0]

    def solve(self, term: Prob, effort: int) -> Theorem | None:
        """The first theorem that the least effort finds. The term is general."""
        if found := self.direct(term):
            return found
        if term not in self._reduced:
            self._reduced[term] = reductions(self.graph, term)
        *way, core = self._reduced[term]
        for level in range(1, effort + 1):
            if (core, level) not in self._solved:
                self._solved[core, level] = next(self.attempts(core, level, thorough=False), None)
            if found := self._solved[core, level]:
                return chain(convert(self.graph, term, core) or must_convert(self.graph, term, *way, core), found)
        return None

    def starts(self, term: Prob) -> Iterator[Theorem]:
        """The term reduced, and then as it stands: what is idle in it may help in a larger joint."""
        *way, core = reductions(self.graph, term)
        yield convert(self.graph, term, core) or must_convert(self.graph, term, *way, core)
        if term is not core:
            yield must_convert(self.graph, term)

    def attempts(self, term: Prob, effort: int, thorough: bool) -> Iterator[Theorem]:
        if self.hopeless(term):
            return
        problem = self.problem
        easier, same = partial(self.solve, effort=effort - 1), partial(self.solve, effort=effort)
        for widening in self.widen(term, thorough):
            joint = widening.joint
            if self.hopeless(joint):
                continue
            for found in self._joint(joint, effort, nested=thorough or not widening.more):
                if found and (theorem := widening.conclude(found, same)):
                    yield theorem
        if effort > 1:
            yield from filter(None, (each_term(start, easier) for start in self._splits(term, thorough)))
            for start in interventions(problem, term, self.widen.closure(term)):
                if found := next(self.attempts(as_term(start.right), effort - 1, thorough), None):
                    yield chain(start, found)
        if effort > 1 and not thorough:
            yield from self.by_odds_ratios(term, effort - 1, thorough=False)

    def _joint(self, joint: Prob, effort: int, nested: bool) -> Iterator[Theorem | None]:
        easier = partial(self.solve, effort=effort - 1) if effort > 1 else self.direct
        for tactic in [divide] * (effort > 1) + [ordered_factorisation] * (effort == 1 or nested):
            if (key := (tactic, joint, effort)) not in self._joints:
                self._joints[key] = tactic(self.problem, joint, easier, self.direct)
            yield self._joints[key]

    def _splits(self, term: Prob, thorough: bool) -> Iterator[Theorem]:
        indicators = self.problem.indicators_of(-1)
        absent = self.widen.closure(term) & indicators if thorough else self.problem.indicators_of(term.variables)
        for indicator in bits(absent & ~term.variables):
            yield both_values(self.graph, term, 1 << indicator)
        for indicator in bits(indicators & term.outcome.variables):
            if found := complement(self.problem, term, indicator):
                yield found
        for indicator in bits(indicators & (term.outcome.plain | term.given.plain) if thorough else 0):
            yield by_cases(self.graph, term, indicator)

    def by_odds_ratios(self, term: Prob, effort: int, thorough: bool) -> Iterator[Theorem]:
        def divisor(margin: Prob) -> Theorem | None:
            return self.solve(margin, effort) or next(self.by_odds_ratios(margin, effort, thorough), None)

        for widening in self.widen(term, thorough):
            found = odds_ratios(self.problem, widening.joint, self.direct)
            if found and (theorem := widening.conclude(found, divisor)):
                yield theorem
