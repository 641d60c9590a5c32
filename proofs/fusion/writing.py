"""Problems as text, for those that docalc makes up itself."""

from __future__ import annotations

from collections.abc import Iterable

from grammar.events import Events
from grammar.masks import bits
from grammar.notation import Plain, quoted
from grammar.printer import plain_formula
from grammar.problem import Problem
from grammar.syntax import TARGET
from proofs.search.studies import Study, listed


def study_text(problem: Problem, study: Study) -> str:
    """As an item of `given:`."""
    notation, population = Plain(problem), study.term.population
    if study.source is None:
        if not problem.domains or (problem.switches and population != TARGET):
            return "experiments"
        return f"experiments in {'target' if population == TARGET else quoted(population.name)}"

    def side(events: Events) -> list[str]:
        return [
            notation.variable(v)
            + "*" * (study.proxies >> v & 1)
            + (f"={notation.literal(str(value))}" if value else "")
            for v, value, _ in events
        ]

    term = study.source.term
    return notation.term("P", population, side(term.outcome), side(term.do), side(term.given))


def problem_text(problem: Problem) -> str:
    """The diagram, its settings, the data and the expression to identify."""
    assert problem.query is not None
    graph, name = problem.graph, [quoted(name) for name in problem.graph.names]

    def names(variables: int) -> Iterable[str]:
        return (name[v] for v in bits(variables))

    edges = [f"{parent} -> {name[v]}" for v in bits(graph.nodes) for parent in names(graph.parents[v])]
    edges += (f"{name[v]} <-> {spouse}" for v in bits(graph.nodes) for spouse in names(graph.spouses[v] >> v << v))
    edges += (f"{quoted(s)} -> {child}" for s, children in problem.switches.items() for child in names(children))
    nodes = [*name, *map(quoted, problem.switches)]  # first, so that reading numbers them as they are now
    settings = {
        "latent": names(graph.latent),
        "binary": names(graph.binary & ~problem.selection & ~problem.indicators_of(-1)),
        "monotone": (f"{name[cause]} -> {name[effect]}" for cause, effect in graph.monotone),
        "transport": map(quoted, problem.switches),
        "selection": names(problem.selection),
        "missing": (f"{name[v]} by {name[indicator]}" for v, indicator in problem.indicators.items()),
        "recorded": [problem.recorded] * (problem.recorded != "0"),
    }
    lines = [f"graph: {'; '.join(nodes + edges)}"]
    lines += (f"{section}: {body}" for section, items in settings.items() if (body := ", ".join(items)))
    lines += (
        f"domain {quoted(d.name)}: {', '.join(names(d.differs))}" for d in problem.domains if not problem.switches
    )
    query, where = plain_formula(problem, problem.query.left)
    lines += ["where:", *where] * bool(where)
    lines += f"given: {'; '.join(study_text(problem, study) for study in listed(problem))}", f"query: {query}"
    return "\n".join(lines) + "\n"
