"""A term as one term of the data: rule 1 adds `R=0` for each partly observed variable that it still needs."""

from calculus.data import is_data, supplies
from calculus.diagram import Separation, ancestors, separated
from calculus.kernel.equality import reflexivity
from calculus.kernel.theorem import Theorem
from grammar.events import NOTHING, Events, fixed
from grammar.masks import bits, mask_of
from grammar.problem import Graph, Problem, Source
from grammar.syntax import Prob
from proofs.identify.projection import neighbours
from proofs.tactics.moves import Move, convert, route


def recorded(problem: Problem, variables: int) -> Events:
    """The event that none of these variables is missing."""
    return fixed(problem.indicators_of(variables), problem.recorded)


def sampled(problem: Problem) -> Events:
    """The values of the selection nodes under which some source was collected."""
    atoms = {atom.variable: atom for term, _ in problem.sources for atom in (term.outcome | term.given).rest}
    return Events.of(0, atoms.values()).only(problem.selection)


def ignorable(graph: Graph, term: Prob, events: Events) -> Events:
    """Those of the events that rule 1 can add to the term. What it can add one by one, it can add together."""
    outcome, do = term.outcome.variables, term.do.variables
    given = do | term.given.variables
    absent = bits(events.variables & ~term.variables)
    return events.only(mask_of(v for v in absent if separated(graph, Separation(outcome, 1 << v, given, do))))


def boundary(graph: Graph, term: Prob) -> int:
    """The observations that rule 1 cannot drop: those that an open path from the outcome reaches."""
    given, do = term.given.variables, term.do.variables
    within = ancestors(graph, term.outcome.variables | given, do) & ~do
    tails = seen_tails = term.outcome.variables
    heads = seen_heads = 0
    while tails or heads:
        upward, downward = tails & ~given | heads & given, (tails | heads) & ~given
        tails = neighbours(graph.parents, upward) & within & ~seen_tails
        heads = (neighbours(graph.spouses, upward) | neighbours(graph.children, downward)) & within & ~seen_heads
        seen_tails |= tails
        seen_heads |= heads
    return (seen_tails | seen_heads) & given


def reductions(graph: Graph, term: Prob) -> list[Prob]:
    """Equal terms, one move apart, that end in one with no action or observation to spare."""
    found = [term.but(given=term.given.only(boundary(graph, term)))] if term.given else [term]
    for variable in reversed(list(bits(term.do.variables))):
        last, moved = found[-1], 1 << variable
        dropped = last.but(do=last.do.without(moved))
        observed = dropped.but(given=last.given | last.do.only(moved))
        for move in (Move("rule3", last, dropped, moved), Move("rule2", last, observed, moved)):
            if move.allowed(graph):
                found.append(move.result)
                break
    if len(found) > 1:
        found.append(found[-1].but(given=found[-1].given.only(boundary(graph, found[-1]))))
    return found


def _in_source(problem: Problem, source: Source, term: Prob, core: Prob) -> Prob | None:
    """What the source would have to supply in place of a term whose reduction is `core`."""
    known, proxies = source
    if core.variables & ~known.variables or core.do.variables & ~known.do.variables:
        return None
    if core.outcome.variables & ~known.outcome.variables:
        return None
    settings, values = core.do | core.given, term.do | term.given
    needed = recorded(problem, proxies & (core.outcome.variables | core.given.variables))
    literals = Events.of(0, known.do.rest + known.given.rest + known.outcome.rest)
    for more in (needed, literals, values.only(known.do.variables | known.given.variables), known.do | known.given):
        settings |= more.without(settings.variables | core.outcome.variables) if more else NOTHING
    do = settings.only(known.do.variables)
    goal = core.but(do=do, given=settings - do, population=known.population)
    return goal if supplies(problem, source, goal) else None


def complete_cases(problem: Problem, term: Prob) -> Theorem | None:
    """P(a | b) = P(a | b', R=0), with b' the part of b that matters, in whichever source has it."""
    graph = problem.graph
    if is_data(problem, term):
        return reflexivity(graph, term)
    *way, core = reductions(graph, term)
    goals = (goal for source in problem.sources if (goal := _in_source(problem, source, term, core)))
    for goal in sorted(goals, key=lambda goal: goal.variables.bit_count()):
        by_core = route(graph, core, goal) is not None
        if by_core or goal.do or goal.population != term.population:
            if found := convert(graph, term, goal):
                return found
            if by_core:
                return convert(graph, term, *way, core, goal)
    return None
