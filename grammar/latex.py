"""LaTeX commands to the tokens of the plain syntax."""

from lark import Token


def translate(tokens: list[Token]) -> list[Token]:
    return tokens
