"""ID, IDC, general identification and transport, as one tactic that follows a `Plan`."""

from calculus.data import is_data
from calculus.kernel.theorem import Theorem
from grammar.events import NOTHING, Events
from grammar.problem import Graph, Problem
from grammar.syntax import Prob, factors, product
from grammar.walk import substitute
from proofs.budget import checkpoint
from proofs.identify.c_factors import Factors, c_factor
from proofs.identify.plan import Plan, Route, Study, exchangeable, plan_effect
from proofs.identify.projection import blocks, neighbours
from proofs.tactics.moves import convert, must_convert
from proofs.tactics.probability import as_term, extend, factorise, generalise, normalise
from proofs.tactics.rewriting import Chain, algebra, chain, flip, instance, named, summed, times


def exchange(graph: Graph, term: Prob, among: int = -1) -> Theorem:
    """Make actions of all the observations that rule 2 allows."""
    goals = [term]
    for variable in exchangeable(graph, term, among):
        moved = term.given.only(1 << variable)
        goals.append(goals[-1].but(do=goals[-1].do | moved, given=goals[-1].given - moved))
    return convert(graph, term, goals[-1]) or must_convert(graph, *goals)


def complete(problem: Problem, term: Prob) -> Theorem | None:
    """A simple term in terms of the sources that are joints. None if there is a hedge."""
    graph = problem.graph
    general, values = generalise(term)
    exchanged = exchange(graph, general)
    acting = as_term(exchanged.right)
    plan = plan_effect(problem, as_term(substitute(acting, values)))
    if not isinstance(plan, Plan):
        return None
    joint = acting.but(outcome=acting.outcome | acting.given, given=NOTHING)
    theorem = (
        Chain(graph, general)
        .then(exchanged)
        .then(normalise(graph, acting, acting.given))
        .rewrite(named(effect(problem, joint, plan)) if acting.given else effect(problem, joint, plan))
        .theorem
    )
    # An action that a study knows at one literal only may be a symbol on which the formula does not depend.
    for route in plan.routes.values():
        for variable, value, _ in route.study.do.rest if route.study else ():
            if not term.variables >> variable & 1:
                values[variable, 0] = value or 0
    theorem = instance(theorem, values)
    return theorem if is_data(problem, theorem.right) else None


def effect(problem: Problem, term: Prob, plan: Plan) -> Theorem:
    """P(y | do(x)) = sum_{d - y} of the product of the c-factors of D, each in terms of the data."""
    graph, projection = problem.graph, plan.graph
    ancestors = sum(plan.routes)
    relevant = term.but(do=term.do.only(neighbours(projection.parents, ancestors)))
    bound = ancestors & ~term.outcome.variables
    runs = blocks(projection, plan.routes, projection.nodes)
    joint = relevant.but(outcome=Events.of(ancestors))
    split = factorise(graph, joint, [Events.of(run) for run, _ in runs])
    by_district: dict[int, list[Prob]] = {}
    for (_, district), factor in zip(reversed(runs), factors(split.right), strict=True):
        by_district.setdefault(district, []).append(as_term(factor))
    prover = _Districts(problem, plan)
    found = [prover.prove(district, parts) for district, parts in by_district.items()]
    together = times(graph, *found)
    body = chain(split, algebra(graph, split.right, together.left), together)
    truncated = all(_unconfounded(district, route, term) for district, route in plan.routes.items())
    if truncated and not bound:
        body = chain(body, algebra(graph, body.right, product(*reversed(factors(body.right)))))
    theorem = chain(must_convert(graph, term, relevant), extend(graph, relevant, bound), summed(bound, body))
    return named(theorem, "truncated factorisation") if truncated and term.do else theorem


def _unconfounded(district: int, route: Route, term: Prob) -> bool:
    """Is the c-factor just a variable's conditional on its parents, as observed in the query's population?"""
    observed = route.study is not None and not route.study.do and route.population == term.population
    return observed and district.bit_count() == 1 and route.levels == (district,)


class _Districts:
    """Turns the factors of Q[D] that belong to one district into data."""

    def __init__(self, problem: Problem, plan: Plan) -> None:
        self.problem, self.graph, self.plan = problem, problem.graph, plan
        self._factors: dict[Study, Factors] = {}

    def prove(self, district: int, parts: list[Prob]) -> Theorem:
        """`parts` are latest first."""
        checkpoint()
        graph, route = self.graph, self.plan.routes[district]
        if route.study and route.study not in self._factors:
            self._factors[route.study] = Factors(self.problem, route.study)
        if route.study and route.levels[-1] == district:
            return times(graph, *(self._conditional(self._factors[route.study], part, route) for part in parts))
        whole = c_factor(self.plan.graph, district, route.population)
        split = factorise(graph, whole, [part.outcome for part in reversed(parts)])
        moved = times(graph, *(self._localise(part, district, route) for part in parts))
        if route.study is None:
            return chain(moved, flip(split))
        return chain(moved, flip(split), named(self._factors[route.study].ancestral(district, route.levels)))

    def _localise(self, part: Prob, district: int, route: Route) -> Theorem:
        """A factor of Q[D] = the factor of Q[district] in the route's population."""
        local = c_factor(self.plan.graph, district, part.population)
        earlier = part.given.only(district)
        later = local.do.without(part.variables)
        ways = (
            part.but(do=part.do | part.given.without(district), given=earlier),
            part.but(do=part.do | part.given.without(district) | later, given=earlier),
            part.but(do=local.do, given=earlier),
            part.but(do=local.do, given=earlier, population=route.population),
        )
        return convert(self.graph, part, ways[-1]) or must_convert(self.graph, part, *ways)

    def _conditional(self, prover: Factors, part: Prob, route: Route) -> Theorem:
        goal = prover.goal(part, route.levels)
        if direct := convert(self.graph, part, goal):
            return chain(direct, prover.expand(goal, route.levels))
        local = self._localise(part, route.levels[-1], route)
        return chain(local, prover.conditional(as_term(local.right), route.levels))
