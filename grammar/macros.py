"""A stream of LaTeX tokens in which the author's macros are expanded."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lark import Token

from grammar import limits
from grammar.errors import PastLimit
from grammar.tokens import fault, like

DEFINERS = (
    "\\newcommand",
    "\\renewcommand",
    "\\providecommand",
    "\\DeclareRobustCommand",
    "\\DeclareMathOperator",
    "\\DeclarePairedDelimiter",
    "\\def",
    "\\let",
)


class Macro(NamedTuple):
    arguments: int
    body: Sequence[Token]
    default: Sequence[Token] | None = None  # of the first argument, which is then optional


class Macros:
    """The definitions so far, and how many tokens expansion may still add."""

    def __init__(self) -> None:
        self.known: dict[str, Macro] = {}
        self.allowance = limits.EXPANSION


class Stream:
    def __init__(self, tokens: Sequence[Token], macros: Macros, again: bool = False) -> None:
        self.stack, self.macros = list(reversed(tokens)), macros
        macros.allowance += 0 if again else len(tokens)  # a group such as that of `\boxed` is read twice

    def peek(self) -> str:
        return self.stack[-1].value if self.stack else ""

    def take(self, text: str) -> bool:
        return self.peek() == text and bool(self.stack.pop())

    def push(self, tokens: Sequence[Token], cause: Token) -> None:
        self.macros.allowance -= len(tokens) + 1
        if self.macros.allowance < 0:
            message = f"`{cause}` expands without end, or to more than the limit of {limits.EXPANSION:,} tokens"
            raise PastLimit(message, cause.line or 1, cause.column or 1)
        self.stack += reversed(tokens)

    def argument(self, command: Token) -> list[Token]:
        """A group without its braces, or else one character or command."""
        while self.take("\n"):
            pass
        if not self.stack or self.peek() == "}":
            raise fault(command, f"`{command}` lacks an argument")
        token = self.stack.pop()
        if token == "{":
            return self._until("}", token)
        if token.type != "NAME" or len(token) == 1:
            return [token]
        rest = token[1:].removeprefix("_")
        self.stack += [like(token, "NAME", rest)] * bool(rest) + [like(token, "SUB", "_")] * (token[1] == "_")
        return [like(token, "NAME", token[0])]

    def optional(self) -> list[Token] | None:
        return self._until("]", self.stack.pop()) if self.peek() == "[" else None

    def _until(self, closer: str, opening: Token) -> list[Token]:
        tokens: list[Token] = []
        depth = 0
        while self.stack:
            token = self.stack.pop()
            if token == closer and not depth:
                return tokens
            depth += (token == "{") - (token == "}")
            tokens.append(token)
        raise fault(opening, f"this `{opening}` is never closed; add the missing `{closer}`")

    def next(self) -> Token | None:
        """The next token that is neither a macro nor part of a definition."""
        while self.stack:
            token = self.stack.pop()
            if token.type != "COMMAND":
                return token
            if token in DEFINERS:
                self.define(token)
            elif token.value in self.macros.known:
                self._expand(token, self.macros.known[token.value])
            else:
                return token
        return None

    def define(self, definer: Token) -> None:
        self.take("*")
        name = self.argument(definer)
        if len(name) != 1 or name[0].type != "COMMAND":
            raise fault(definer, f"`{definer}` must be followed by the name of a command")
        macro = self._meaning(definer)
        if not macro.arguments and any(token in ("\\perp", "\\bot", "\\models") for token in macro.body[-12:]):
            drawn = not any(token.type == "NAME" and token.isupper() for token in macro.body)
            macro = Macro(0, [like(definer, "INDEPENDENT", "⊥")]) if drawn else macro  # however it is built
        if definer != "\\providecommand" or name[0].value not in self.macros.known:
            self.macros.known[name[0].value] = macro

    def _meaning(self, definer: Token) -> Macro:
        if definer == "\\let":
            self.take("=")
            original = self.argument(definer)
            primitive = [like(token, "PRIMITIVE") if token.type == "COMMAND" else token for token in original]
            return self.macros.known.get("".join(original), Macro(0, primitive))
        if definer == "\\DeclarePairedDelimiter":
            return Macro(1, [*self.argument(definer), like(definer, "PARAMETER", "#1"), *self.argument(definer)])
        count, default = 0, None
        if definer == "\\def":
            while self.take(f"#{count + 1}"):
                count += 1
            if self.peek() != "{":
                raise fault(definer, "cannot read a `\\def` with delimited arguments; use `\\newcommand`")
        elif (stated := self.optional()) is not None:
            if "".join(stated) not in list("0123456789"):
                raise fault(definer, f"`{definer}` takes from 0 to 9 arguments")
            count, default = int(stated[0]), self.optional()
        return Macro(count, self.argument(definer), default if count else None)

    def _expand(self, use: Token, macro: Macro) -> None:
        arguments: list[Sequence[Token]] = []
        if macro.default is not None:
            given = self.optional()
            arguments.append(list(_at(use, macro.default)) if given is None else given)
        arguments += [self.argument(use) for _ in range(macro.arguments - len(arguments))]
        tokens: list[Token] = []
        for token in _at(use, macro.body):
            is_argument = token.type == "PARAMETER" and int(token[1]) <= len(arguments)
            tokens += arguments[int(token[1]) - 1] if is_argument else [token]
            if len(tokens) > self.macros.allowance:
                break
        self.push(tokens, use)


def _at(use: Token, body: Sequence[Token]) -> Iterable[Token]:
    """A macro's tokens, placed where it is used."""
    kept = (token for token in body if token.type != "NEWLINE")
    return (
        Token(token.type, token.value, token.start_pos, use.line, use.column, end_pos=token.end_pos) for token in kept
    )
