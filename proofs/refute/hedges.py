"""Refutation where the complete algorithm stalls, even with each source taken as a whole joint distribution."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from calculus.diagram import ancestors
from calculus.models.factor import TooLarge
from calculus.models.model import Model
from grammar.events import Atom, Events, events
from grammar.masks import bits
from grammar.problem import Graph, Problem, Source
from grammar.syntax import TARGET, Population, Prob, prob
from grammar.walk import terms
from proofs.budget import checkpoint
from proofs.identify import plan
from proofs.identify.projection import neighbours, project, reach
from proofs.refute.alarms import alarm_models
from proofs.refute.edges import Edge, connections, differing, edges_of, ends, fewest, subgraph, switches
from proofs.refute.latents import with_latents
from proofs.refute.parities import parity_models
from proofs.refute.refutation import Hedge, Refutation, checked
from proofs.refute.reshape import finished, side_by_side, widened
from proofs.refute.sample import claim_of, layout
from proofs.refute.search import Search
from proofs.refute.start import Part, Style

TABULATED = 16  # nodes of a hedge up to which a reader might tabulate its experiments
SMALL = 6  # nodes of a hedge on which a direction is tried before the alarms, whose tables are larger


def _effects(problem: Problem) -> list[Prob]:
    """The query's terms, and for a counterfactual the part of it in each world."""
    found = []
    for term in terms(*claim_of(problem)):
        if term.simple:
            found.append(term)
            continue
        atoms = list(term.outcome | term.given)
        for world in dict.fromkeys(atom.world for atom in atoms):
            do = Events.of(world.variables | term.do.variables)
            if outcome := events(*(Atom(a.variable, 0) for a in atoms if a.world is world)).without(do.variables):
                found.append(prob(outcome, do, population=term.population))
    shapes = {(t.outcome.variables, t.do.variables, t.given.variables, t.population): t for t in found}
    return [term for term in shapes.values() if not term.variables & problem.graph.latent]


def find_hedge(search: Search, term: Prob, edges: list[Edge]) -> Hedge | None:
    """In the subgraph. Sources that one forest can fool share it."""
    problem = search.problem
    graph, switched = subgraph(problem.graph, edges), differing(problem, edges)

    def within(population: Population) -> Population:
        return population._replace(differs=population.differs & switched.get(population.name, 0))

    joints = dict.fromkeys(
        prob(Events.of(graph.measured & ~t.do.variables), Events.of(t.do.variables), population=within(t.population))
        for t, _ in problem.sources
    )
    relaxed = Problem(
        graph,
        sources=tuple(map(Source, joints)),
        experiments=tuple(map(within, problem.experiments)),
        domains=tuple(within(population) for population in search.used.populations if population != TARGET),
    )
    moved = sum(1 << variable for variable in plan.exchangeable(graph, term))
    term = term.but(do=term.do | term.given.only(moved), given=term.given.without(moved))
    stall = plan.plan_effect(relaxed, term.but(population=within(term.population)))
    if isinstance(stall, plan.Plan):
        return None
    forests: list[int] = []
    for study, forest in stall.stalls:
        for place, other in enumerate(forests):
            common = other & study.measured
            rest = Events.of(graph.measured & ~common)
            levels, arrived = plan.descend(plan.Study(stall.graph, TARGET, common, rest), stall.district)
            if not arrived:
                forests[place] = levels[-1]
                break
        else:
            forests.append(forest)
    return Hedge(term, stall.district, tuple(forests))


class _Subgraph:
    """Turns models of a subgraph's latent projection into refutations."""

    def __init__(self, search: Search, edges: list[Edge]) -> None:
        self.search, self.graph = search, subgraph(search.problem.graph, edges)
        self.projection: Graph = project(self.graph, self.graph.measured)
        self.switched = differing(search.problem, edges)
        latent, children = self.graph.latent, self.graph.children
        self.reached = {
            source: (own | neighbours(children, reach(children, own & latent, latent))) & ~latent
            for source, own in self.switched.items()
        }

    def refutation(self, hedge: Hedge, pair: tuple[Model, Model], twin: int = 0) -> Refutation | None:
        checkpoint()
        problem, used = self.search.problem, self.search.used
        sizes, labels = layout(self.graph, used)
        models = []
        for model in pair:
            for variable in bits(self.graph.measured):
                model = widened(model, variable, sizes[variable], twin)
            model = with_latents(self.graph, replace(model, labels=labels), self.switched)
            models.append(finished(problem, used, model))
        return checked(problem, models, hedge=hedge)


def _attempts(search: Search, hedge: Hedge, edges: list[Edge]) -> Iterator[Refutation | None]:
    """From the plainest models to the surest."""
    graph, part = search.problem.graph, _Subgraph(search, edges)
    nodes = ends(edges) | hedge.district
    actions = search.problem.experiments or any(source.term.do for source in search.problem.sources)
    with suppress(TooLarge):
        for pair in parity_models(part.projection, hedge, part.reached):
            if actions and nodes.bit_count() <= TABULATED:
                yield part.refutation(hedge, side_by_side(*pair))
            yield part.refutation(hedge, pair)
    if nodes.bit_count() <= SMALL and len(hedge.forests) < 2:
        found = search.solve(Part(nodes, tuple(edges)), Style(), 6)
        yield found and found._replace(hedge=hedge)
    # A contrast also needs the query's other variables to matter.
    paths = connections(graph, search.used.variables).values() if search.used.variables.bit_count() < 20 else ()
    for these in (part, _Subgraph(search, sorted({*edges, *(edge for path in paths for edge in path)}))):
        with suppress(TooLarge):
            for seed in range(4):
                yield these.refutation(hedge, alarm_models(these.projection, hedge, these.reached, seed), seed)


def by_hedge(search: Search) -> Refutation | None:
    problem = search.problem
    for term in _effects(problem):
        relevant = ancestors(problem.graph, term.variables)
        edges = edges_of(problem.graph, relevant) + switches(problem, relevant)
        if find_hedge(search, term, edges):
            edges = fewest(problem.graph, edges, term.variables, lambda rest, term=term: find_hedge(search, term, rest))  # type: ignore[misc]
            hedge = find_hedge(search, term, edges)
            assert hedge is not None
            if refutation := next(filter(None, _attempts(search, hedge, edges)), None):
                return refutation
    return None
