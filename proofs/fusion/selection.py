"""Recovery from selection bias by c-factors: Bareinboim and Tian's RC and IDSB, for any study with conditions.

The conditions (`S=1`) and their ancestors come first in every order, and their districts are never divided out. With
that proviso the descent to a district is Tian's. Each district may come from another study.
"""

from __future__ import annotations

from collections.abc import Iterator

from grammar.masks import bits, union
from proofs.budget import checkpoint
from proofs.identify.projection import blocks, districts, project, reach
from proofs.search.peeling import Peeler
from proofs.search.plans import Plan, conditioned, factorised, instantiated, lemma, moved, normalised
from proofs.search.studies import Library, Study
from proofs.search.terms import Term, acting, essentials, mechanisms, minimal, shared

PEELING_TESTS = 100


class Descent:
    """The joints P(level | do(the study's other variables), conditions), from the whole study downwards."""

    def __init__(self, library: Library, study: Study, whole: Plan | None = None) -> None:
        """`whole` gives the study's joint, if that is not data."""
        known = study.term
        self.library, self.known = library, known
        self.conditions = known.given | known.outcome & known.literals.variables
        self.measured = known.outcome & ~self.conditions & ~study.proxies
        self.graph = project(library.graph, self.measured | self.conditions | known.do)
        self._joints: dict[tuple[int, ...], Plan] = {(self.measured,): lemma(whole)} if whole else {}

    def _ancestors(self, variables: int, level: int) -> int:
        return reach(self.graph.parents, variables, level | self.conditions)

    def levels(self, district: int) -> tuple[int, ...] | None:
        """Each level is what the district needs of the one before. The last has it as an ancestral set."""
        levels, anchors = [self.measured], self.conditions
        while True:
            checkpoint()
            ancestors = reach(self.graph.parents, district | anchors, levels[-1])
            own = reach(self.graph.spouses, district, ancestors)
            biased = reach(self.graph.spouses, reach(self.graph.parents, anchors, ancestors), ancestors)
            anchors = anchors if own & biased else 0
            level = (own | biased if anchors else own) & ~anchors
            if level == levels[-1] and len(levels) > 1:
                return None
            levels.append(level)
            if not anchors and reach(self.graph.parents, district, level) == district:
                return tuple(levels)

    def _term(self, level: int, outcome: int, given: int = 0) -> Term:
        return self.known.but(outcome, given | self.conditions, self.known.do | self.measured & ~level)

    def _joint(self, levels: tuple[int, ...]) -> Plan:
        for depth in range(2, len(levels) + 1):
            if levels[:depth] not in self._joints:
                above, level = levels[depth - 2 : depth]
                first = self._ancestors(self.conditions, above)
                runs = [first & level] + [run for run, _ in blocks(self.graph, [level & ~first], above & ~first)]
                earlier, factors = 0, []
                for run in filter(None, runs):
                    factors.append(self.factor(levels[:depth], run, earlier))
                    earlier |= run
                self._joints[levels[:depth]] = lemma(factorised(self._term(level, level), factors))
        return self._joints[levels]

    def factor(self, levels: tuple[int, ...], run: int, earlier: int) -> Plan:
        """A factor of the last level in a topological order, as a conditional of the level above."""
        before = self._ancestors(run | earlier | self.conditions, levels[-2]) & levels[-2] & ~run
        return moved(self._term(levels[-1], run, earlier), self.conditional(levels[:-1], run, before))

    def conditional(self, levels: tuple[int, ...], outcome: int, given: int) -> Plan:
        level = levels[-1]
        term = self._term(level, outcome, given)
        if plan := self.library.read(term):
            return plan
        joint = self._joint(levels)
        above = factorised(self._term(level, outcome | given), [joint])
        return conditioned(term, above, factorised(self._term(level, given), [joint])) if given else above

    def plan(self, term: Term, district: int) -> Plan | None:
        """For a factor of Q[district], given the earlier ones."""
        graph, known = self.library.graph, self.known
        own, needed = essentials(graph, term)
        if district & ~self.measured or not shared(own, term.population, known.population):
            return None
        if any(known.literals.value(v) != term.literals.value(v) for v in bits(needed & known.literals.variables)):
            return None
        if needed & self.graph.latent or (levels := self.levels(district)) is None:
            return None
        earlier = term.given & district
        found = (self.factor if levels[-1] == district else self.conditional)(levels, term.outcome, earlier)
        equal = found.term
        if mechanisms(graph, equal.outcome, equal.do, equal.given) != own:
            return None
        valued = equal.but(equal.outcome, equal.given, literals=term.literals.only(needed))
        return moved(term, instantiated(valued, found))


def _descend(descents: list[Descent], factor: Term, district: int) -> Plan | None:
    return next(filter(None, (descent.plan(factor, district) for descent in descents)), None)


def _repaired(library: Library) -> Iterator[Descent]:
    """The biased studies whose whole joint the other data can free of the bias."""
    for known, _ in library.studies:
        if known.given and library.studies[1:]:
            joint = known.but(known.outcome & ~known.literals.variables, 0)
            if joint.outcome and (whole := Peeler(library, PEELING_TESTS).plan(joint)):
                yield Descent(library, Study(joint), whole)


def by_districts(library: Library, term: Term) -> Plan | None:
    """The term as a margin of a product of c-factors, each from some study."""
    graph = library.graph
    form = minimal(graph, acting(graph, term))
    joint = form.freed(form.outcome).but(form.outcome | form.given, 0)
    projection = project(graph, term.variables | union(study.term.variables for study in library.studies))
    ancestors = reach(projection.parents, joint.outcome, ~joint.do)
    descents = [Descent(library, study) for study in library.studies if study.source]
    repaired = list(_repaired(library))
    earlier, factors = 0, []
    for run, district in blocks(projection, districts(projection, ancestors), projection.nodes):
        checkpoint()
        factor = joint.but(run, earlier)
        found = library.read(factor) or _descend(descents, factor, district)
        found = found or Peeler(library, PEELING_TESTS).plan(factor) or _descend(repaired, factor, district)
        if found is None:
            return None
        factors.append(found)
        earlier |= run
    whole = factorised(joint, factors)
    return moved(term, normalised(form, lemma(whole)) if form.given else instantiated(form, whole))
