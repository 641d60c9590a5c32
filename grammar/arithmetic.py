"""The constructors of syntax.py, within limits: a few named parts or powers can spell a number or product of any size."""

from __future__ import annotations

from collections.abc import Generator, Mapping, Sequence
from functools import partial

from lark import Token

from grammar import limits, syntax
from grammar.events import Symbol, Value
from grammar.syntax import Addition, Expr, Number, Prob, Sum, addends, factors
from grammar.tokens import fault
from grammar.walk import _substitute, _Task, _task, recurse

_BITS = limits.COMPUTED_DIGITS * 10 // 3
_NODE = 10  # the work of making one node, against 1 for copying an operand


class Arithmetic:
    """Each method takes the token to blame."""

    def __init__(self) -> None:
        self.allowance = limits.WORK

    def _spend(self, token: Token, work: int) -> None:
        self.allowance -= work
        if self.allowance < 0:
            raise fault(token, f"writing out `{token}` takes this text past the limit of {limits.WORK:,} steps")

    def _admit(self, token: Token, operands: Sequence[Expr], added: bool) -> None:
        size = sum(len(addends(operand) if added else factors(operand)) for operand in operands)
        if size > limits.OPERANDS:
            raise fault(token, f"written out, this has more operands than the limit of {limits.OPERANDS:,}")
        numbers = [leading.value for operand in operands if isinstance(leading := factors(operand)[0], Number)]
        if not added and sum(max(abs(n.numerator), n.denominator).bit_length() - 1 for n in numbers) > _BITS:
            raise fault(token, f"this number is longer than the limit of {limits.COMPUTED_DIGITS:,} digits")
        self._spend(token, size - len(operands))

    def product(self, token: Token, operands: Sequence[Expr]) -> Expr:
        if len(operands) == 1:
            return operands[0]
        self._admit(token, operands, added=False)
        return syntax.product(*operands)

    def addition(self, token: Token, operands: Sequence[Expr]) -> Expr:
        if len(operands) == 1:
            return operands[0]
        self._admit(token, operands, added=True)
        return syntax.addition(*operands)

    def quotient(self, token: Token, numerator: Expr, denominator: Expr) -> Expr:
        if isinstance(numerator, Number) and isinstance(denominator, Number):
            self._admit(token, (numerator, denominator), added=False)
        return syntax.quotient(numerator, denominator)

    def summation(self, token: Token, variables: Sequence[int], body: Expr) -> Expr:
        """A variable that is listed twice makes two sums."""
        layers = [0]
        for variable in reversed(variables):
            layers += [0] * (layers[-1] >> variable & 1)
            layers[-1] |= 1 << variable
        for layer in layers:
            inner = body
            while isinstance(inner, Sum) and inner.bound & layer:
                inner = inner.body
                self._spend(token, _NODE)
            body = syntax.summation(layer, body)
        return body

    def substitute(self, token: Token, expr: Expr, values: Mapping[Symbol, Value]) -> Expr:
        return recurse(partial(self._watched, token), _task(expr, values.items()))

    def _watched(self, token: Token, task: _Task) -> Generator[_Task, Expr, Expr]:
        expr, values = task
        if not values:
            return expr
        listed = sum(len(side.rest) for side in (expr.outcome, expr.do, expr.given)) if isinstance(expr, Prob) else 0
        self._spend(token, _NODE * (2 + listed + len(values) // 2) + len(expr.children) * len(values))
        step, children = _substitute(task), list[Expr]()
        try:
            wanted = next(step)
            while True:
                children.append((yield wanted))
                if len(children) == len(expr.children):
                    self._admit(token, children, added=isinstance(expr, Addition))
                wanted = step.send(children[-1])
        except StopIteration as done:
            result: Expr = done.value
            return result
