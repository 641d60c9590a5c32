"""Tokens to trees, by the grammar in expression.lark."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, UnexpectedToken
from lark.lexer import Lexer

from grammar.errors import InputError
from grammar.tokens import excerpt, fault, spell


class Node:
    """A rule and what it matched. Unlike Lark's trees it hashes by address, so that `walk.recurse` can visit it."""

    __slots__ = ("children", "rule")

    def __init__(self, rule: str, children: list[Any]) -> None:
        self.rule, self.children = str(rule), children

    @property
    def start(self) -> Token:
        first: Node | Token = self
        while isinstance(first, Node):
            first = first.children[0]
        return first


class _Ready(Lexer):
    """Hands Lark tokens that are already made."""

    def __init__(self, _: object) -> None:
        pass

    def lex(self, tokens: Any) -> Iterator[Token]:  # type: ignore[override]
        return iter(tokens)


@cache
def parser(name: str, strict: bool = False) -> Lark:
    grammar = Path(__file__).with_name(f"{name}.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer=_Ready, tree_class=Node, maybe_placeholders=False, strict=strict)


def parse(name: str, tokens: Sequence[Token]) -> Node:
    try:
        tree: Any = parser(name).parse(tokens)  # type: ignore[arg-type]
    except UnexpectedToken as error:
        raise _unexpected(error.token, tokens) from None
    assert isinstance(tree, Node)
    return tree


def _unexpected(token: Token, tokens: Sequence[Token]) -> InputError:
    at = next((at for at, other in enumerate(tokens) if other is token), len(tokens))
    before = excerpt(spell(tokens[max(0, at - 8) : at]))
    if at == len(tokens):
        return fault(tokens[-1], f"something is missing after {before}")
    if token.type == "COMMAND":
        return fault(token, f"cannot read the LaTeX command `{token}`; rewrite it, or define it with \\newcommand")
    advice = ""
    if at and token.type == tokens[at - 1].type == "NAME":
        advice = "; put a comma between two names, and quotes round a name with a space"
    elif token in ("<", ">", "≤", "≥", "≠", "!", "≈", "∝"):
        advice = "; only `=` is read, between expressions and between a variable and its value"
    elif token == ":":
        advice = "; a section starts on a line of its own"
    return fault(token, f"unexpected {excerpt(token)}{f' after {before}' if at else ''}{advice}")
