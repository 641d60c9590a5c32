"""Tokens to lines."""

from collections.abc import Sequence

from lark import Token

from grammar.expressions import ExpressionReader
from grammar.problem import Line
from grammar.tokens import fault, spell, split

_OPEN_ENDED = ("SIGN", "STAR", "TIMES", "SLASH", "EQUALS", "BAR", "INDEPENDENT")


def items(tokens: Sequence[Token], *separators: str) -> list[list[Token]]:
    rows: list[list[Token]] = []
    for row in filter(None, split(tokens, "NEWLINE", *separators)):
        row = [token for token in row if token.type != "NEWLINE"]
        if rows and (rows[-1][-1].type in _OPEN_ENDED or row[0].type in _OPEN_ENDED):
            rows[-1] += row
        else:
            rows.append(row)
    return rows


def read_chains(reader: ExpressionReader, tokens: Sequence[Token]) -> tuple[tuple[Line, ...], ...]:
    chains: list[list[Line]] = []
    for row in filter(None, split(tokens, "NEWLINE")):
        row = [token for token in row if token.type != "NEWLINE"]
        at = row.index("by") if "by" in row else len(row)
        sides = split(row[:at], "EQUALS")
        if sides[0] or not chains:
            chains.append([])
        else:
            sides.pop(0)
        if not all(sides):
            raise fault(row[0], "`=` needs an expression on each side")
        chains[-1] += [Line(reader.read(side), side[0].line or 1) for side in sides]
        chains[-1][-1] = chains[-1][-1]._replace(reason=spell(row[at + 1 :]))
    return tuple(map(tuple, chains))
