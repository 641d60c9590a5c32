"""Adjustment as the potential-outcome literature writes it: total probability, ignorability, consistency."""

from calculus.data import is_data
from calculus.kernel.positivity import positive
from calculus.kernel.theorem import Theorem
from grammar.masks import union
from grammar.problem import Graph, Problem
from grammar.syntax import Prob, factors
from proofs.counterfactual.evidence import ignore
from proofs.counterfactual.steps import in_world, restate
from proofs.identify.adjustment import back_door_sets
from proofs.identify.projection import reach
from proofs.tactics.probability import as_term, total_probability
from proofs.tactics.rewriting import chain, flip, named, rewrite


def adjust(problem: Problem, term: Prob, covariates: int | None = None) -> Theorem | None:
    """P(y[x] | x', w) = sum_z P(y | x, z, w) P(z | x', w), if those are data. By default Z is a minimal set."""
    graph, world = problem.graph, next(iter(term.outcome)).world
    if not (world and world.simple and term.given.simple and all(atom.world is world for atom in term.outcome)):
        return None
    causes, effects = world.variables, term.outcome.variables
    context, affected = term.given.variables & ~causes, reach(graph.children, causes)
    if context & affected or effects & (causes | context) or effects.bit_count() < len(term.outcome):
        return None
    if covariates is None:
        recorded = graph.measured if problem.experiments else union(s.term.variables for s in problem.sources)
        covariates = next(back_door_sets(graph, causes, effects, recorded, context), None)
    if covariates is None or covariates & (affected | effects | context):
        return None
    total = total_probability(graph, term, covariates)
    response = as_term(factors(total.right.children[0])[0]) if covariates else term
    if (observed := _observe(graph, response)) is None:
        return None
    theorem = chain(total, rewrite(graph, total.right, [observed]))
    return theorem if is_data(problem, theorem.right) else None


def _observe(graph: Graph, term: Prob) -> Theorem | None:
    """P(y[x] | x', z) = P(y[x] | x, z) = P(y | x, z)."""
    world = next(iter(term.outcome)).world
    treated = term.but(given=term.given.without(world.variables) | world)
    plain = treated.but(outcome=in_world(term.outcome))
    steps = []
    for start, direction in ((term, chain), (treated, flip)):
        if dropped := start.given - (term.given & treated.given):
            if (step := ignore(graph, start, dropped)) is None:
                return None
            steps.append(direction(step))
    if not positive(graph, plain) or (last := restate(graph, treated, plain)) is None:
        return None
    return chain(named(chain(*steps), "ignorability"), last) if steps else last
