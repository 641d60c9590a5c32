"""Proving that two expressions are equal. The methods are tried from the most readable to the most general."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from calculus.claim import presupposed, require_equation
from calculus.kernel.equality import case_split, reflexivity
from calculus.kernel.positivity import unless_positive
from calculus.kernel.theorem import Theorem
from grammar.events import Atom, list_symbols, merge_symbols
from grammar.problem import Problem
from grammar.syntax import Expr, Prob
from grammar.walk import substitute, terms
from proofs.equate.align import Method, align, unshared
from proofs.equate.compare import compare
from proofs.equate.factors import Factors, mentioned
from proofs.equate.lemmas import Lemmas
from proofs.equate.links import ALL_RULES, Rules, approach, follow, link
from proofs.equate.normal import Normaliser
from proofs.equate.polynomials import TooMuchWork
from proofs.equate.reduced import Reduced
from proofs.equate.theory import Theory
from proofs.identify.projection import project
from proofs.tactics.rewriting import chain, flip, rewrite_with

MAX_CONTEXTS = 6
MAX_CASES = 4  # binary symbols that are split
MAX_INSTANCES = 8  # of lemmas, for one expression

_NO_RULES: Rules = frozenset()


def equate(problem: Problem, left: Expr, right: Expr) -> Theorem | None:
    """A theorem that `calculus.claim.require_equation` accepts. None says only that no proof was found."""
    equation = Equation(problem, left, right)
    return equation.by_rules(ALL_RULES) or equation.by_factors()


def normal_form(problem: Problem, expr: Expr) -> Theorem | None:
    """expr = a polynomial in c-factors and their sums, in which whatever cancels is gone. None if that is too large."""
    try:
        return next(Equation(problem, expr, expr).factor_stages(expr))(expr)
    except TooMuchWork:
        return None


class Equation:
    """One equation, with the normal forms that the attempts on it share."""

    def __init__(self, problem: Problem, left: Expr, right: Expr) -> None:
        self.problem, self.graph, self.left, self.right = problem, problem.graph, left, right
        self._stages: dict[object, Normaliser] = {}

    @cached_property
    def _worlds(self) -> bool:
        return bool(self.graph.monotone) or not all(term.simple for term in terms(self.left, self.right))

    @cached_property
    def _assumed(self) -> frozenset[Expr]:
        """Of what the two sides presuppose, the part that positivity does not give."""
        return frozenset(unless_positive(self.graph, *presupposed(self.graph, self.left, self.right)))

    def solve(self, method: Method) -> Theorem | None:
        theorem = align(self.graph, (self.left, self.right, self._assumed), method)
        if theorem:
            require_equation(self.graph, theorem, self.left, self.right)
        return theorem

    def by_rules(self, rules: Rules, lemmas: Lemmas | None = None) -> Theorem | None:
        """A proof by probability, these rules and the lemmas alone."""
        return self.term_by_term(rules, lemmas) or (self.with_bookkeeping(rules, lemmas) if rules or lemmas else None)

    def term_by_term(self, rules: Rules, lemmas: Lemmas | None = None) -> Theorem | None:
        """Each part that changed did so by the rules, by a lemma, or by probability."""

        def method(left: Expr, right: Expr, assumed: frozenset[Expr]) -> Theorem | None:
            if lemmas and (theorem := next((found for found in lemmas.about(left) if found.right is right), None)):
                return theorem
            if isinstance(left, Prob) and isinstance(right, Prob):
                theorem = link(self.graph, left, right, rules)
                if theorem and assumed.issuperset(theorem.nonzero):
                    return theorem
            return self.probability(left, right, assumed, monotone="monotonicity" in rules)

        return self.solve(method)

    def with_bookkeeping(self, rules: Rules, lemmas: Lemmas | None = None) -> Theorem | None:
        """The rules and the lemmas, mixed with probability."""

        def method(left: Expr, right: Expr, assumed: frozenset[Expr]) -> Theorem | None:
            if isinstance(left, Prob) and isinstance(right, Prob):
                theorem = link(self.graph, left, right, rules)
                if theorem and assumed.issuperset(theorem.nonzero):
                    return theorem
            for ours, theirs in self._rewritings(left, right, rules, lemmas):
                if assumed.issuperset(ours.nonzero + theirs.nonzero) and (
                    middle := align(self.graph, (ours.right, theirs.right, assumed), self.probability)
                ):
                    return chain(ours, middle, flip(theirs))
            theory = Reduced(self.graph, self._worlds, monotone="monotonicity" in rules, rules=rules)
            return compare(self._with_cases(rules, theory, left, right), left, right, assumed)

        return self.solve(method)

    def _rewritings(
        self, left: Expr, right: Expr, rules: Rules, lemmas: Lemmas | None
    ) -> Iterator[tuple[Theorem, Theorem]]:
        """Both sides as they are, then with lemmas put in, then with all terms moved towards one term's context."""
        graph = self.graph
        same = reflexivity(graph, left), reflexivity(graph, right)
        yield same
        ours, theirs, _ = unshared(terms(left), terms(right))
        if lemmas:
            yield from ((found, same[1]) for found in islice(lemmas.about(left), MAX_INSTANCES))
            yield from ((same[0], found) for found in islice(lemmas.about(right), MAX_INSTANCES))
            changed = {*ours, *theirs}

            def unfold(part: Expr) -> Theorem | None:
                return (
                    next((found for found in lemmas.about(part) if not found.nonzero), None)
                    if part in changed
                    else None
                )

            unfolded = rewrite_with(graph, left, unfold), rewrite_with(graph, right, unfold)
            yield from ((unfolded[0], same[1]), (same[0], unfolded[1]), unfolded)
        contexts = {(term.do, term.given, term.population): term for term in (*ours, *theirs) if term.simple}
        seen = {(left, right)}
        for context in sorted(contexts.values(), key=lambda term: (len(term.given), -len(term.do)))[:MAX_CONTEXTS]:

            def move(part: Expr, context: Prob = context) -> Theorem | None:
                if not isinstance(part, Prob) or not part.simple:
                    return None
                do = context.do.without(part.outcome.variables)
                given = (part.given | part.do.only(context.given.variables)).without(do.variables)
                given |= context.given.without(part.variables)
                goal = part.but(do=do, given=given, population=context.population)
                return follow(graph, part, approach(graph, part, goal, rules))

            moved = rewrite_with(graph, left, move), rewrite_with(graph, right, move)
            if (moved[0].right, moved[1].right) not in seen:
                seen.add((moved[0].right, moved[1].right))
                yield moved

    def probability(
        self, left: Expr, right: Expr, assumed: frozenset[Expr], *, monotone: bool = False
    ) -> Theorem | None:
        return compare(self._plain_stages(left, right, monotone=monotone), left, right, assumed)

    def by_factors(self) -> Theorem | None:
        """Both sides in terms of the factors of the graph. Then the same for each value of the binary symbols."""
        return self.solve(self._factors) or self._by_cases()

    def _factors(self, left: Expr, right: Expr, assumed: frozenset[Expr]) -> Theorem | None:
        factors = list(self.factor_stages(left, right))
        if theorem := compare(factors, left, right, assumed):
            return theorem
        # Monotonicity and conditions that may be zero are best seen before the terms are taken apart.
        plain = list(self._plain_stages(left, right, monotone=True))
        for count in range(1, len(plain) + 1) if self._worlds or len(plain) > 1 else ():
            if theorem := compare([*plain[:count], *factors], left, right, assumed):
                return theorem
        return None

    def _by_cases(self) -> Theorem | None:
        free = list_symbols(merge_symbols([self.left.free, self.right.free]))
        symbols = [(variable, index) for variable, index in free if self.graph.binary >> variable & 1]
        if not 0 < len(symbols) <= MAX_CASES:
            return None
        cases = []
        for value in "01":
            left, right = (substitute(side, {symbols[0]: value}) for side in (self.left, self.right))
            case = equate(self.problem, left, right)
            if case is None or not self._assumed.issuperset(case.nonzero):
                return None
            cases.append(case)
        return case_split(self.graph, self.left, self.right, Atom(*symbols[0]), cases[0], cases[1])

    def _plain_stages(self, *exprs: Expr, monotone: bool) -> Iterator[Normaliser]:
        return self._with_cases(_NO_RULES, Theory(self.graph, self._worlds, monotone=monotone), *exprs)

    def factor_stages(self, *exprs: Expr) -> Iterator[Normaliser]:
        kept = mentioned(*exprs)
        projection, populations = project(self.graph, kept), list(self.problem.populations)
        theory = Factors(self.graph, self._worlds, monotone=True, projection=projection, populations=populations)
        return self._with_cases(kept, theory, *exprs)

    def _with_cases(self, key: object, theory: Theory, *exprs: Expr) -> Iterator[Normaliser]:
        """The theory alone, then with binary sums written out, then with complements. Monotonicity needs both."""
        monotone = theory.monotone and bool(self.graph.monotone)
        for cases, complements in ((False, False), (True, False), (True, True)):
            if cases and not (self.graph.binary and mentioned(*exprs) & self.graph.binary):
                return
            place = key, type(theory), cases, complements, monotone and cases
            if place not in self._stages:
                stage = replace(theory, cases=cases, complements=complements, monotone=monotone and cases)
                self._stages[place] = Normaliser(stage)
            yield self._stages[place]
