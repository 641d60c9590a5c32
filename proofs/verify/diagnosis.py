"""What went wrong in a step: the term that changed, the rule that seems to be meant, and the path that is open."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from calculus.diagram import Path, open_path
from calculus.kernel.counterfactual import independence_guard
from grammar.events import Events, Symbol, list_symbols, merge_symbols
from grammar.masks import bits, mask_of, union
from grammar.problem import Graph, Problem
from grammar.syntax import Expr, Prob, Product, Sum, factors
from grammar.walk import in_order, instantiate, parts, terms
from proofs.budget import checkpoint
from proofs.document import Code, Independence, Inline, Nodes, Text, Value, joined
from proofs.equate.factors import all_atoms
from proofs.equate.lemmas import shape
from proofs.equate.links import ALL_RULES, MOVE_NAMES, Rules, approach, link
from proofs.equate.theory import as_action
from proofs.tactics.moves import Move, moves_towards
from proofs.tactics.probability import total_probability
from proofs.tactics.rewriting import rewrite
from proofs.verify.criteria import changed_terms, summed_variables
from proofs.verify.findings import Remark, rules_used

MAX_TERMS = 40
MAX_PARTS = 200
MAX_EDGES = 4
_EFFECTS = {
    "rule 1": "adds or drops observations",
    "rule 2": "exchanges actions and observations",
    "rule 3": "adds or drops actions",
    "independence": "adds or drops observations",
    "ignorability": "adds or drops observations",
    "invariance": "changes a term's population",
    "consistency": "adds or drops subscripts that agree with the events beside them",
    "composition": "adds or drops subscripts that agree with the events beside them",
    "exclusion": "adds or drops settings that cannot reach their variable",
}


def _distance(ours: Prob, theirs: Prob) -> int:
    sides = ((ours.outcome, theirs.outcome), (ours.do | ours.given, theirs.do | theirs.given))
    return sum(len(a - b) + len(b - a) for a, b in sides) + (ours.population != theirs.population)


def _outcomes(term: Prob) -> tuple[int, int]:
    return term.outcome.variables, len(term.outcome)


def _pairs(ours: list[Prob], theirs: list[Prob]) -> list[tuple[Prob, Prob]]:
    """Each term with the nearest on the other side that has its outcome."""
    ours, theirs = ours[:MAX_TERMS], theirs[:MAX_TERMS]
    candidates = [(a, b) for a in ours for b in theirs if _outcomes(a) == _outcomes(b)]
    pairs: list[tuple[Prob, Prob]] = []
    for a, b in sorted(candidates, key=lambda pair: _distance(*pair)):
        if not any(a is c or b is d for c, d in pairs):
            pairs.append((a, b))
    return sorted(pairs, key=lambda pair: ours.index(pair[0]))


def _as_written(left: Expr, right: Expr) -> tuple[list[Prob], list[Prob]]:
    """The terms that changed, with each bound symbol under the primes that the printer gives it."""
    free = frozenset(list_symbols(merge_symbols([left.free, right.free])))

    def below(place: tuple[Expr, frozenset[Symbol]]) -> list[tuple[Expr, frozenset[Symbol]]]:
        checkpoint()
        expr, taken = place
        if not isinstance(expr, Sum):
            return [(child, taken) for child in expr.children]
        body = expr.body
        for variable in bits(expr.bound):
            index = next(index for index in count() if (variable, index) not in taken)
            body, taken = instantiate(body, variable, index), taken | {(variable, index)}
        return [(body, taken)]

    if len(parts(left, right)) > MAX_PARTS:
        return changed_terms(left, right)
    ours, theirs = (
        dict.fromkeys(part for part, _ in in_order([(side, free)], below) if isinstance(part, Prob))
        for side in (left, right)
    )
    return [term for term in ours if term not in theirs], [term for term in theirs if term not in ours]


def _changes(graph: Graph, left: Expr, right: Expr) -> list[tuple[Prob, Prob]]:
    """The terms that the step seems to rewrite. A new sum is read as total probability first."""
    if new := summed_variables(right) & ~summed_variables(left):
        spread = (
            total_probability(graph, term, new & ~mask_of(atom.variable for atom in all_atoms(term)))
            for term in changed_terms(left, right)[0]
        )
        left = rewrite(graph, left, spread).right
    return _pairs(*_as_written(left, right))


def _unstated(problem: Problem, left: Expr, right: Expr) -> Remark | None:
    """An assumption under which no model is found against the step."""
    from proofs.refute.falsify import falsify

    graph, found = problem.graph, terms(left, right)
    atoms = [atom for term in found for atom in all_atoms(term)]
    valued = mask_of(atom.variable for atom in atoms if atom.value in ("0", "1"))
    valued &= ~mask_of(atom.variable for atom in atoms if isinstance(atom.value, str) and atom.value not in ("0", "1"))
    wider = replace(graph, binary=graph.binary | valued)
    if (added := valued & ~graph.binary) and not falsify(replace(problem, graph=wider), left, right):
        text: Text = ["The step seems to take ", Nodes(added), " for binary. If that is meant, declare it in "]
        return Remark([*text, Code("binary:"), "."], slip="taken for binary")
    edges = {(s.variable, a.variable) for a in atoms for s in a.world if valued >> s.variable & 1}
    for cause, effect in sorted(edges - {*graph.monotone})[:MAX_EDGES]:
        if graph.parents[effect] >> cause & 1 and valued >> effect & 1:
            rising = replace(wider, monotone=(*graph.monotone, (cause, effect)))
            if not falsify(replace(problem, graph=rising), left, right):
                text = ["The step seems to assume that ", Nodes(1 << cause), " never lowers ", Nodes(1 << effect), "."]
                return Remark(
                    [*text, " If that is meant, declare it in ", Code("monotone:"), "."], slip="taken for monotone"
                )
    return None


def _colliders(path: Path) -> int:
    turns = zip(path.nodes[1:], path.edges, path.edges[1:], strict=False)
    return mask_of(node for node, before, after in turns if before.endswith(">") and after.startswith("<"))


def _blocked(graph: Graph, move: Move, lead: Text) -> Remark | None:
    guard = move.guard(graph)
    if (path := open_path(graph, guard)) is None:
        return None
    name = MOVE_NAMES[move.rule]
    text = [*lead, f" By {name} that needs ", guard, ", but ", path, " is open."]
    if move.rule == "transport":
        ends = Nodes(1 << path.nodes[-1])
        text = [*lead, " These are about different populations. The mechanism of ", ends, " may differ between them"]
        text += [", and ", path, " is open."] if path.edges else ["."]
    # A path to a mechanism ends in an arrowhead from its S node.
    ends_in_collider = guard.mechanisms and path.edges and path.edges[-1].endswith(">")
    if colliders := _colliders(path) | (1 << path.nodes[-1] if ends_in_collider else 0):
        cause = [" Conditioning on ", Nodes(colliders), " opens it, at a collider."]
        return Remark([*text, *cause], guard, path, "conditioned collider")
    return Remark(text, guard, path, "wrong population" if move.rule == "transport" else None)


def _in_one_world(graph: Graph, ours: Prob, theirs: Prob, names: tuple[str, ...], lead: Text) -> Remark | None:
    before, after = (term.outcome | term.do | term.given for term in (ours, theirs))
    if renamed := (before - after).variables & (after - before).variables:
        variable = next(bits(renamed))
        old, new = (Value(variable, side.value(variable) or 0) for side in (before, after))
        if isinstance(old.value, int) and isinstance(new.value, int):
            text = [*lead, " The two use different symbols of ", Nodes(1 << variable), ": a prime is lost or added."]
            return Remark(text, slip="lost prime")
        if shape(ours) == shape(theirs):
            return Remark([*lead, " The value ", old, " becomes ", new, "."])
    done = approach(graph, ours, theirs, ALL_RULES)
    moves = moves_towards(done[-1].result if done else ours, theirs)
    for move in sorted(moves, key=lambda move: MOVE_NAMES[move.rule] not in names):
        if remark := _blocked(graph, move, lead):
            return remark
    return None


def _dependence(graph: Graph, outcome: Events, others: Events, term: Prob) -> list[Inline]:
    """Why `outcome` is not independent of `others` given the term's observations; nothing if it is."""
    network, guard = independence_guard(graph, term.but(outcome=outcome | others), others)
    if (path := open_path(network, guard)) is None:
        return []
    hops = (f" {edge} {network.names[node]}" for edge, node in zip(path.edges, path.nodes[1:], strict=True))
    route = (network.names[path.nodes[0]] + "".join(hops)).replace("<->", "↔").replace("->", "→").replace("<-", "←")
    claim = Independence(outcome, others, term.given)
    return [" That needs ", claim, f", but {route} is open across the worlds, which share each variable's noise."]


def _across_worlds(graph: Graph, ours: Prob, theirs: Prob, lead: Text) -> Remark:
    if ours.population != theirs.population:
        return Remark([*lead, " These are about different populations."], slip="wrong population")
    if ours.outcome is not theirs.outcome:
        rule = " A subscript may change only if the events beside it give its variable that value (consistency), "
        return Remark([*lead, rule, "or if it cannot reach the outcome (exclusion)."])
    shared = ours.but(given=ours.given & theirs.given)
    moved = [side.given - shared.given - ours.outcome for side in (ours, theirs)]
    found = (_dependence(graph, ours.outcome, others, shared) for others in moved if others)
    return Remark([*lead, *next(filter(None, found), [])])


def _captured(left: Expr, right: Expr) -> Remark | None:
    """The same terms on both sides, but a symbol that is free on one is bound on the other."""
    if {*map(shape, terms(left))} != {*map(shape, terms(right))}:
        return None
    ours, theirs = set(list_symbols(left.free)), set(list_symbols(right.free))
    for symbol in sorted(ours ^ theirs):
        if summed_variables(right if symbol in ours else left) >> symbol[0] & 1:
            if symbol in ours:
                text = ["The sum over ", Nodes(1 << symbol[0]), " now captures ", Value(*symbol), ", which was free."]
                return Remark([*text, " Give the sum a symbol of its own."], slip="captured variable")
            return Remark([Value(*symbol), " is left outside the sum that bound it."], slip="escaped variable")
    return None


def _products(graph: Graph, left: Expr, right: Expr) -> Iterator[Remark]:
    """A joint that is written as the product of its parts."""
    for whole, other in ((left, right), (right, left)):
        for product in (part for part in parts(other) if isinstance(part, Product)):
            pieces = [factor for factor in factors(product) if isinstance(factor, Prob)]
            for term in changed_terms(whole, other)[0][:MAX_TERMS]:
                inside = [piece for piece in pieces if piece is term.but(outcome=piece.outcome)]
                inside = [piece for piece in inside if piece.outcome <= term.outcome]
                if len(inside) > 1 and union(piece.outcome.variables for piece in inside) == term.outcome.variables:
                    first = inside[0].outcome
                    if why := _dependence(graph, first, term.outcome - first, term):
                        yield Remark([term, " is taken for a product.", *why])


def diagnose(problem: Problem, left: Expr, right: Expr, names: tuple[str, ...]) -> Remark:
    """The likely cause of a false step."""
    graph = problem.graph
    if remark := _captured(left, right) or _unstated(problem, left, right) or next(_products(graph, left, right), None):
        return remark
    for pair in _changes(graph, left, right):
        if link(graph, *pair, ALL_RULES):
            continue
        ours, theirs = map(as_action, pair)
        lead = [pair[0], " becomes ", pair[1], "."]
        if not ours.simple or not theirs.simple:
            return _across_worlds(graph, *pair, lead)
        if remark := _in_one_world(graph, ours, theirs, names, lead):
            return remark
    gone, new = _as_written(left, right)
    if gone and new:
        return Remark([*joined(gone[:4], last=" and "), " cannot be replaced by ", *joined(new[:4], last=" and "), "."])
    if gone or new:
        return Remark([*joined((gone or new)[:4], last=" and "), " cannot be ", "dropped." if gone else "put in."])
    return Remark(["The terms are the same; the fault is in the algebra."])


def misfit(problem: Problem, left: Expr, right: Expr, names: tuple[str, ...], rules: Rules) -> Remark | None:
    """A term that changes by one use of another rule, in a step that does nothing but rewrite terms."""
    graph, (ours, theirs) = problem.graph, _as_written(left, right)
    pairs = _pairs(ours, theirs)
    links = [link(graph, *pair, ALL_RULES) for pair in pairs]
    if not all(links) or not len(pairs) == len(ours) == len(theirs):
        return None
    for (before, after), theorem in zip(pairs, links, strict=True):
        if theorem and len(rules_used(theorem)) == 1 and not link(graph, before, after, rules):
            text: list[Inline] = [before, " becomes ", after]
            effects = [f"{name} only {_EFFECTS[name]}" for name in names if name in _EFFECTS]
            return Remark([*text, ", but ", *joined(effects, last=", and "), "."] if effects else [*text, "."])
    return None
