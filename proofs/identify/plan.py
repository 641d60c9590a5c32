"""The complete algorithm in Tian's form, on sets alone: which study gives each c-factor, or the hedge in the way.

It covers ID, general identification from experiments, and transport from many sources. It makes no theorems.
"""

from functools import cached_property
from typing import NamedTuple

from calculus.diagram import separated
from calculus.kernel.do_calculus import differing, rule2_guard
from grammar.events import NOTHING, Events
from grammar.masks import bits, union
from grammar.problem import Graph, Problem
from grammar.syntax import Population, Prob
from proofs.budget import checkpoint
from proofs.identify.projection import districts, neighbours, project, reach


class Study:
    """A joint distribution `P(measured | do(do))`, with the diagram projected on what it mentions."""

    def __init__(self, graph: Graph, population: Population, measured: int, do: Events) -> None:
        self.population, self.measured, self.do = population, measured, do
        self.graph = project(graph, measured | do.variables)

    @cached_property
    def ancestors(self) -> list[int]:
        found = [1 << v for v in range(len(self.graph.names))]
        for v in bits(self.measured):
            found[v] |= neighbours(found, self.graph.parents[v] & self.measured)
        return found


class Route(NamedTuple):
    """How a study gives Q[C].

    Each of `levels` is the district of C among its ancestors in the one before, starting from the whole study. The
    last is C, or has C as an ancestral set. With no study, Q[C] is itself an experiment in the population.
    """

    population: Population
    study: Study | None = None
    levels: tuple[int, ...] = ()


class Plan(NamedTuple):
    """P(y | do(x)) is a margin of the product of these c-factors of `graph`."""

    graph: Graph
    routes: dict[int, Route]


class Hedge(NamedTuple):
    """No study gives Q[district]. Each study that might have stalls at a larger district of its ancestors."""

    graph: Graph
    ancestors: int  # of the outcome, once the actions are removed
    district: int
    stalls: tuple[tuple[Study, int], ...]


def studies(problem: Problem, actions: Events = NOTHING) -> list[Study]:
    """The sources that are joints, less any proxies, and with no literal that the actions contradict."""
    found = []
    for term, proxies in problem.sources:
        fits = term.do.only(actions.variables).rest == () or Events.of(0, term.do.rest) <= actions
        if fits and not term.given and not term.outcome.rest:
            found.append(Study(problem.graph, term.population, term.outcome.variables & ~proxies, term.do))
    return found


def descend(study: Study, district: int) -> tuple[tuple[int, ...], bool]:
    """The levels from the study down towards the district, and whether they get there."""
    graph, levels = study.graph, []
    ancestors = neighbours(study.ancestors, district)
    while True:
        checkpoint()
        levels.append(reach(graph.spouses, district, ancestors))
        ancestors = reach(graph.parents, district, levels[-1])
        if ancestors in (district, levels[-1]):
            return tuple(levels), ancestors == district


def exchangeable(graph: Graph, term: Prob, among: int = -1) -> list[int]:
    """The observations that rule 2 makes actions, one after another: the first half of IDC."""
    moved = []
    while True:
        for variable in bits(term.given.variables & among):
            checkpoint()
            acting = term.but(do=term.do | term.given.only(1 << variable), given=term.given.without(1 << variable))
            if separated(graph, rule2_guard(graph, acting, 1 << variable)):
                moved.append(variable)
                term = acting
                break
        else:
            return moved


def _cost(district: int, route: Route) -> tuple[float, int]:
    if route.study is None:
        return 1.5, route.population.differs.bit_count()
    return len(route.levels) + (route.levels[-1] != district), len(route.study.do)


def plan_effect(problem: Problem, term: Prob) -> Plan | Hedge:
    """Plan the joint of a simple term's outcomes and observations, under its actions."""
    usable = studies(problem, term.do)
    mentioned = union(study.measured | study.do.variables for study in usable)
    graph = project(problem.graph, term.variables | (problem.graph.measured if problem.experiments else mentioned))
    ancestors = reach(graph.parents, term.outcome.variables | term.given.variables, ~term.do.variables)
    # A latent with a mechanism of its own passes a difference on to the nearest measured variables below it.
    unsafe = {
        population: reach(problem.graph.children, changed & graph.latent, graph.latent) | changed
        for population in problem.populations
        for changed in [differing(term.population, population)]
    }
    for population, changed in unsafe.items():
        unsafe[population] |= neighbours(problem.graph.children, changed & graph.latent)
    routes = {}
    for district in districts(graph, ancestors):
        needed = district | neighbours(graph.parents, district)
        found = [
            Route(p) for p in problem.experiments if not district & unsafe[p] and not needed & problem.graph.latent
        ]
        stalls = []
        for study in usable:
            seen = study.measured | study.do.variables
            if not district & (unsafe[study.population] | ~study.measured) and not needed & ~seen:
                levels, arrived = descend(study, district)
                if arrived:
                    found.append(Route(study.population, study, levels))
                else:
                    stalls.append((study, levels[-1]))
        if not found:
            return Hedge(graph, ancestors, district, tuple(stalls))
        routes[district] = min(found, key=lambda route: _cost(district, route))
    return Plan(graph, routes)
