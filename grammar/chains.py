"""The statements of a derivation as chains of expressions, and as definitions of named parts."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lark import Token

from grammar.errors import InputError
from grammar.expressions import ExpressionReader
from grammar.names import fold
from grammar.operators import EXPECTATION, PROBABILITY, QUERIES
from grammar.problem import Line
from grammar.tokens import excerpt, fault, match_brackets, spell, split

Chain = tuple[Line, ...]


def _mathematics(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if token.type != "REASON"]


def _is_definition(reader: ExpressionReader, statement: Sequence[Token]) -> bool:
    """Is the left side a new name, as in `Q_1(x, y) := ...`?"""
    head, *rest = split(_mathematics(statement), "EQUALS")
    found = re.fullmatch(r"([^\W\d][\w{}]*)(\([^()|]*\))?", "".join(head[:5000]))
    if not found or not rest or len(head) > 1 and head[1].type == "NAME":
        return False
    name = re.sub("[{}]", "", found[1])
    if found[2] and (name in QUERIES or name.partition("_")[0] in (*PROBABILITY, *EXPECTATION)):
        return False
    return fold(name) not in reader.parts and bool(found[2] or not reader.nodes.matches(name))


def define_parts(reader: ExpressionReader, statements: list[list[Token]]) -> tuple[list[list[Token]], list[InputError]]:
    """Read the definitions, which may follow their uses. The result: the other statements, and what went wrong."""
    others, postponed, errors = [], [], []

    def define(statement: list[Token]) -> None:
        head, body, *_ = split(_mathematics(statement), "EQUALS")
        reader.define([*head, _mathematics(statement)[len(head)], *body])

    for statement in statements:
        if not _is_definition(reader, statement):
            others.append(statement)
            continue
        try:
            define(statement)
        except InputError:
            postponed.append(statement)
        if len(split(statement, "EQUALS")) > 2:  # the definition goes on as a chain
            others.append(statement[len(split(statement, "EQUALS")[0]) + 1 :])
    for statement in reversed(postponed):
        try:
            define(statement)
        except InputError as error:
            errors.append(error)
    return others, errors[::-1]


def read_chain(reader: ExpressionReader, statement: Sequence[Token]) -> Chain:
    match_brackets(statement)
    lines, at = [], 0
    for side in split(statement, "EQUALS"):
        if not (tokens := _mathematics(side)):
            sign = statement[max(at - 1, 0)]
            place = "after" if lines else "before"
            raise fault(sign, f"the `=` of {excerpt(spell(statement[max(at - 9, 0) : at + 9]))} has nothing {place} it")
        reason = "; ".join(token for token in side if token.type == "REASON" and token) if lines else ""
        lines.append(Line(reader.read(tokens), (statement[at - 1] if lines else tokens[0]).line or 1, reason))
        at += len(side) + 1
    return tuple(lines)
