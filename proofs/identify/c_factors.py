"""The lemmas on c-factors, as theorems. Q[T] is `P(t | do(parents of T))`, with every symbol at index 0."""

from calculus.kernel.theorem import Theorem
from grammar.events import Events
from grammar.problem import Graph, Problem
from grammar.syntax import Population, Prob, prob
from proofs.budget import checkpoint
from proofs.identify.patterns import by_adjustment
from proofs.identify.plan import Study
from proofs.identify.projection import blocks, neighbours, reach
from proofs.tactics.moves import convert, must_convert
from proofs.tactics.probability import as_term, extend, factorise, ratio
from proofs.tactics.rewriting import Chain, chain, named, summed

SMALL_DIAGRAM = 24
"""Up to this many nodes, each margin is first tried by the back door, which often reads better."""


def c_factor(projection: Graph, variables: int, population: Population) -> Prob:
    parents = neighbours(projection.parents, variables) & ~variables
    return prob(Events.of(variables), Events.of(parents), population=population)


def pillow(projection: Graph, run: int, earlier: int) -> int:
    """All that a run of a c-factor depends on: its district among the earlier variables, and their parents."""
    district = reach(projection.spouses, run, earlier)
    return (district | neighbours(projection.parents, district)) & ~run


class Factors:
    """Theorems that give c-factors in terms of one study. Levels are as in `Route`."""

    def __init__(self, problem: Problem, study: Study) -> None:
        self.problem, self.graph, self.study = problem, problem.graph, study
        self._known: dict[int, Theorem] = {}

    def _factor(self, variables: int) -> Prob:
        return c_factor(self.study.graph, variables, self.study.population)

    def _shortcut(self, term: Prob) -> Theorem | None:
        found = by_adjustment(self.problem, term) if len(self.graph.names) <= SMALL_DIAGRAM else None
        return found and named(found)

    def whole(self, levels: tuple[int, ...]) -> Theorem:
        """Q[last level] = data."""
        for depth, level in enumerate(levels):
            if level not in self._known:
                above = levels[depth - 1] if depth else self.study.measured
                runs = [Events.of(run) for run, _ in blocks(self.study.graph, [level], above)]
                split = factorise(self.graph, self._factor(level), runs)
                parts = split.right.children or (split.right,)
                found = (self.conditional(as_term(part), levels[: depth + 1]) for part in parts)
                self._known[level] = named(Chain(self.graph, split.left).then(split).rewrite(*found).theorem)
        return self._known[levels[-1]]

    def margin(self, term: Prob, levels: tuple[int, ...]) -> Theorem:
        """A margin of Q[last level], with all its actions, = data."""
        if found := self._shortcut(term):
            return found
        rest = levels[-1] & ~term.outcome.variables
        return chain(extend(self.graph, term, rest), summed(rest, self.whole(levels)))

    def ancestral(self, variables: int, levels: tuple[int, ...]) -> Theorem:
        """Q[an ancestral set of the last level] = data."""
        term = self._factor(variables)
        if found := self._shortcut(term):
            return found
        margin = term.but(do=self._factor(levels[-1]).do | term.do)
        widened = must_convert(self.graph, term, margin)
        return chain(widened, self.margin(margin, levels))

    def goal(self, term: Prob, levels: tuple[int, ...]) -> Prob:
        """The conditional of the level above that equals a factor of Q[last level]."""
        needed = pillow(self.study.graph, term.outcome.variables, term.given.variables & levels[-1])
        do = self._factor(levels[-2]).do if levels[1:] else Events.of(self.study.do.variables)
        return prob(term.outcome, do, Events.of(needed & ~do.variables), self.study.population)

    def conditional(self, term: Prob, levels: tuple[int, ...]) -> Theorem:
        """A factor of Q[last level] in a topological order = data."""
        checkpoint()
        goal = self.goal(term, levels)
        moved = convert(self.graph, term, goal) or must_convert(self.graph, term, term.but(do=term.do | goal.do), goal)
        return chain(moved, self.expand(goal, levels))

    def expand(self, goal: Prob, levels: tuple[int, ...]) -> Theorem:
        """A conditional of the level above the last = data. The study's own conditionals are data as they stand."""
        calculation = Chain(self.graph, goal)
        if levels[1:]:
            calculation.then(ratio(self.graph, goal, goal.given))
            margins = calculation.last.children or (goal,)
            calculation.rewrite(*(self.margin(as_term(margin), levels[:-1]) for margin in margins))
        return calculation.theorem
