"""Trees to expressions: arithmetic, sums, and the named parts of `where:`."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from fractions import Fraction
from typing import NamedTuple

from lark import Token

from grammar import limits
from grammar.atoms import Item, as_atoms, literal
from grammar.events import Symbol, list_symbols
from grammar.named import named_query
from grammar.names import fold
from grammar.operators import EXPECTATION, PROBABILITY, VALUE, Marker, as_group
from grammar.parser import Node, parse
from grammar.problem import Problem
from grammar.symbols import Symbols
from grammar.syntax import (
    ONE,
    ZERO,
    Expr,
    Number,
    addends,
    addition,
    factors,
    negative,
    number,
    numeric,
    product,
    quotient,
    summation,
)
from grammar.terms import TermReader, Written
from grammar.tokens import excerpt, fault, spell, split
from grammar.walk import recurse, substitute

_Step = Generator[Node, Expr, Expr]
_LARGEST = 10 ** (10 * limits.DIGITS)


class Part(NamedTuple):
    parameters: list[Symbol]
    body: Expr


class ExpressionReader(TermReader):
    def __init__(self, problem: Problem, symbols: Symbols | None = None) -> None:
        super().__init__(problem, symbols or Symbols(problem.aliases))
        self.parts: dict[str, Part] = {}
        self.named = False  # a named query was read
        self.expansion = 0

    def is_name(self, word: str) -> bool:
        return bool(self.nodes.matches(word)) or fold(word) in self.parts

    def tree(self, tokens: Sequence[Token]) -> Node:
        return parse("expression", Marker(tokens, self.nodes, self.parts).mark())

    def read(self, tokens: Sequence[Token]) -> Expr:
        self.symbols.bound.clear()
        return recurse(self._step, self.tree(tokens))

    def read_items(self, tokens: Sequence[Token]) -> list[Item]:
        return list(self.items(parse("expression", as_group(tokens)).children[1:]))

    def define(self, tokens: Sequence[Token]) -> None:
        """One line of `where:`."""
        head, *bodies = split(tokens, "EQUALS")
        opening = next((at for at, token in enumerate(head) if token in ("(", "[")), len(head))
        name = "".join(token for token in head[:opening] if token.type not in ("OPEN", "CLOSE"))
        if len(bodies) != 1 or not bodies[0] or not name.replace(".", "").isidentifier():
            raise fault(
                tokens[0], f"{excerpt(spell(tokens))} is no definition; write it as in `Q1(x, y) = sum_{{w}} ...`"
            )
        if fold(name) in self.parts or name in (*PROBABILITY[:-1], *EXPECTATION, VALUE):
            raise fault(tokens[0], f"the name `{name}` is taken; give this part another")
        parameters = []
        for item in self.read_items(head[opening:]) if opening < len(head) else []:
            value = self.value(item)
            if not isinstance(value, int) or item.world or item.action or (item.variable, value) in parameters:
                raise fault(
                    item.token, f"the parameters of `{name}` must be different symbols, as in `{name}(x, x', y)`"
                )
            parameters.append((item.variable, value))
        body = self.read(bodies[0])
        for variable, index in sorted(set(list_symbols(body.free)) - set(parameters)):
            symbol = self.name(variable).lower() + "'" * index
            raise fault(tokens[0], f"`{symbol}` is free in `{name}`, so it must be one of its parameters")
        self.parts[fold(name)] = Part(parameters, body)

    def _step(self, node: Node) -> _Step:
        if node.rule == "call":
            return self._call(*node.children)
        step: _Step = getattr(self, "_" + node.rule)(*node.children)
        return (yield from step)

    def _operand(self, child: Node | Token) -> _Step:
        return (yield child) if isinstance(child, Node) else number(Fraction(literal(child, child.value)))

    def _expression(self, *children: Node | Token) -> _Step:
        parts, sign, size = [], "+", 0
        for child in children:
            if isinstance(child, Token):
                sign = child
                continue
            part = yield child
            parts.append(part if sign == "+" else negative(part))
            size += len(addends(part))
            self._limit(child, size)
        return addition(*parts)

    def _product(self, *children: Node | Token) -> _Step:
        parts: list[Expr] = []
        slash, divided, size, coefficient = None, False, 0, ONE
        for child in children:
            if isinstance(child, Token) and child.type == "OPERATOR":
                slash = child if child == "/" else None
                continue
            if divided and slash is None:
                where = child.start if isinstance(child, Node) else child
                raise fault(where, f"`A / B C` is ambiguous, here at `{where}`: write `A / (B C)` or `(A / B) C`")
            part = yield from self._operand(child)
            if slash is not None:
                parts, slash, divided = [self._divide(slash, product(*parts), part)], None, True
                continue
            parts.append(part)
            size += len(factors(part))
            self._limit(child, size)
            if isinstance(leading := factors(part)[0], Number):
                coefficient = self._bounded(child, number(coefficient.value * leading.value))
        return product(*parts)

    def _limit(self, where: Node | Token, size: int) -> None:
        if size > limits.OPERANDS:
            token = where.start if isinstance(where, Node) else where
            raise fault(token, f"written out, this has more operands than the limit of {limits.OPERANDS:,}")

    def _bounded(self, where: Node | Token, value: Number) -> Number:
        if max(abs(value.value.numerator), value.value.denominator) >= _LARGEST:
            token = where.start if isinstance(where, Node) else where
            raise fault(token, f"this number is longer than the limit of {10 * limits.DIGITS:,} digits")
        return value

    def _divide(self, token: Token, numerator: Expr, denominator: Expr) -> Expr:
        if self.strict and denominator is ZERO:
            raise fault(token, f"`{token}` divides by zero")
        result = quotient(numerator, denominator)
        return self._bounded(token, result) if isinstance(result, Number) else result

    def _fraction(self, token: Token, numerator: Node, denominator: Node) -> _Step:
        return self._divide(token, (yield numerator), (yield denominator))

    def _power(self, base: Node | Token, exponent: Token) -> _Step:
        digits = exponent.lstrip("-−")
        if len(digits) != 1 or digits not in "123456789":
            raise fault(exponent, f"cannot read the power `^{exponent[:20]}`; it must be a whole number from -9 to 9")
        value = yield from self._operand(base)
        self._limit(exponent, len(factors(value)) * int(digits))
        result = product(*[value] * int(digits))
        if isinstance(leading := factors(result)[0], Number):
            self._bounded(exponent, leading)
        return result if digits == exponent.value else self._divide(exponent, ONE, result)

    def _bound(self, group: Node) -> list[tuple[int, str]]:
        """The symbols under a sum. `z ∈ Z` is `z`, and so is `z ∈ {0, 1}` if Z is binary."""
        children, items = group.children[1:], []
        while "∈" in children:
            at = children.index("∈")
            before = self.plain_items(Node("group", [group, *children[:at]]), "summed over", script=True)
            scope = children[at + 1].children[0].children[0] if isinstance(children[at + 1], Node) else None
            if isinstance(scope, Node):
                values = sorted(atom.start.value for atom in scope.children[1:] if isinstance(atom, Node))
                if values != ["0", "1"] or not all(self.graph.binary >> item.variable & 1 for item in before):
                    raise fault(scope.start, "a sum runs over all values; for `{0, 1}`, list the variable in `binary:`")
            items, children = items + before, children[at + 2 :]
        items += self.plain_items(Node("group", [group, *children]), "summed over", script=True)
        symbols = [(item.variable, item.label) for item in items]
        for item in items:
            if not isinstance(self.value(item._replace(label="")), int):
                raise fault(
                    item.token, f"a sum runs over all values, so `{item.token}={item.literal}` cannot be under it"
                )
            if len(self.symbols.bound.get(item.variable, ())) >= limits.PRIMES:
                raise fault(item.token, f"sums over `{item.token}` are nested deeper than the limit of {limits.PRIMES}")
        if len(set(symbols)) < len(symbols) or not symbols:
            raise fault(group.start, "a sum must list each of its symbols once")
        return symbols

    def _sum(self, _: Token, group: Node, body: Node) -> _Step:
        symbols = self._bound(group)
        self.symbols.open(symbols)
        result = yield body
        self.symbols.close(symbols)
        return _summed(symbols, result)

    def _average(self, head: Token, marks: Node, body: Node) -> _Step:
        """`E_Z[...]` is `sum_{z} (...) P(z)`. Without a subscript it is over the conditions that are in capitals."""
        scripts = [mark for mark in marks.children if isinstance(mark, Node) and mark.start.type == "SUB"]
        outcome, rest = self.sides(as_atoms(scripts[0])) if scripts else (self._capitals(body), [])
        if not outcome:
            raise fault(head, "this outer `E` does not say over what; write it as in `E_Z[E[Y | x, Z]]`")
        tags = Node("marks", [mark for mark in marks.children if mark not in scripts[:1]])
        symbols = list(dict.fromkeys((item.variable, item.label) for item in self.items(outcome)))
        symbols = self._bound(Node("group", [head, *outcome])) if scripts else symbols
        self.symbols.open(symbols)
        written: Written = self.written(head, tags, outcome, rest)
        weight = self.term(written._replace(outcome=list({item[1:]: item for item in written.outcome}.values())))
        result = product((yield body), weight)
        self.symbols.close(symbols)
        return _summed(symbols, result)

    def _capitals(self, body: Node) -> list[Node | Token]:
        found: list[Node | Token] = []
        stack = [body]
        while stack:
            node = stack.pop()
            if node.rule == "call":
                atoms = [atom for atom in self.sides(node.children[2])[1] if isinstance(atom, Node)]
                found += [atom for atom in atoms if len(atom.children) == 1 and atom.start[0].isupper()]
            elif node.rule in ("sum", "average"):
                return []
            else:
                stack += [child for child in node.children if isinstance(child, Node)]
        return found

    def _call(self, head: Token, marks: Node, group: Node) -> Expr:
        if fold(head) in self.parts and head not in (*PROBABILITY[:-1], *EXPECTATION, VALUE):
            if marks.children:
                raise fault(head, f"the part `{head}` takes no star, prime or subscript")
            return self._use(head, self.plain_items(group, f"a value for `{head}`"))
        if head in PROBABILITY:
            return self.probability(head, marks, group)
        if head in EXPECTATION:
            return self.expectation(head, marks, group)
        if head == VALUE:
            items = self.plain_items(group, "used as a number")
            if len(items) != 1:
                raise fault(head, "`value(...)` takes one value, as in `value(Y=high)`")
            return numeric(items[0].variable, self.value(items[0]))
        self.named = True
        return named_query(self, head, marks, group)

    def _use(self, head: Token, items: Sequence[Item]) -> Expr:
        parameters, body = self.parts[fold(head)]
        if [item.variable for item in items] != [variable for variable, _ in parameters]:
            names = ", ".join(self.name(variable) for variable, _ in parameters[:20])
            raise fault(head, f"`{head}` takes one value of each of ({names}), in that order")
        return substitute(
            body, {parameter: self.value(item) for parameter, item in zip(parameters, items, strict=True)}
        )


def _summed(symbols: Sequence[tuple[int, str]], body: Expr) -> Expr:
    layer = 0
    for variable, _ in reversed(symbols):
        if layer >> variable & 1:
            body, layer = summation(layer, body), 0
        layer |= 1 << variable
    return summation(layer, body)
