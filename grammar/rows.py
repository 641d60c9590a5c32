"""The layout of a derivation: its rows, what in each is mathematics and what is a reason, and which rows go together."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from lark import Token

from grammar.operators import NUMERAL, is_operator
from grammar.tokens import like, spell, split

_INFIX = ("SIGN", "STAR", "TIMES", "SLASH")
_OPEN_ENDED = (*_INFIX, "EQUALS", "BAR", "INDEPENDENT")
_SPACE = ("GAP", "AMPERSAND", "NEWLINE")
_LAYOUT = (*_SPACE, "BEGIN", "END", "DOLLAR", "BREAK", "TAG")
_BECAUSE = ("by", "since", "because", "using", "via", "from", "rule", "for", "∵", "∀")
_LINK = re.compile(
    r"\W*(and|where|with|so|hence|thus|therefore|then|similarly|likewise|also|so that|and so|⇒|⟹|∴|)\W*", re.I
)


def items(tokens: Sequence[Token], *separators: str) -> list[list[Token]]:
    """The items of a section that has no reasons. An open bracket or an operator carries one over a line end."""
    rows: list[list[Token]] = []
    for line in _lines(tokens):
        row = [like(token, "COMMA") if _is_and(line, at) else token for at, token in enumerate(line)]
        row = [token for token in row if token.type not in _LAYOUT]
        if rows and row and (_depth(rows[-1]) > 0 or rows[-1][-1].type in _OPEN_ENDED or row[0].type in _OPEN_ENDED):
            _extend(rows[-1], row)
        elif row:
            rows.append(row)
    pieces = (_unpunctuated(piece) for row in rows for piece in split(row, *separators))
    return [piece for piece in pieces if piece]


def _is_and(line: Sequence[Token], at: int) -> bool:
    """`P(x & y)`: an `&` between two names is no column mark."""
    return (
        line[at] == "&"
        and 0 < at < len(line) - 1
        and line[at - 1].type in ("NAME", "PRIME")
        and line[at + 1].type == "NAME"
    )


def _depth(tokens: Sequence[Token]) -> int:
    return sum((token.type == "OPEN") - (token.type == "CLOSE") for token in tokens)


def _lines(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    """A row ends at `\\\\`, at the edge of a display, and at a line end outside displays."""
    bare = any(token.type == "BREAK" for token in tokens) and not any(
        token.type in ("BEGIN", "DOLLAR") for token in tokens
    )
    row: list[Token] = []
    displays, dollars = 0, False
    for token in tokens:
        kind = token.type
        edge = (kind == "BEGIN" and not displays) or (kind == "END" and displays == 1)
        edge = kind == "DOLLAR" or (edge and not dollars)
        displays += (kind == "BEGIN") - (kind == "END" and displays > 0)
        dollars ^= kind == "DOLLAR"
        if edge or kind == "BREAK" or (kind == "NEWLINE" and not (displays or dollars or bare)):
            yield row
            row = [like(token, "BEGIN" if edge else "BREAK")] if displays or dollars or bare else []
        elif kind not in ("BEGIN", "END"):
            row.append(token)
    yield row


def _extend(row: list[Token], more: Sequence[Token]) -> None:
    """An operator at the end of one row may be repeated at the start of the next."""
    last = next((token for token in reversed(row) if token.type != "REASON"), None)
    repeated = more and last is not None and last.type in _OPEN_ENDED and last == more[0]
    row += more[1:] if repeated else more


def _unpunctuated(tokens: list[Token]) -> list[Token]:
    while tokens and tokens[-1] in (".", ",", ";"):
        tokens.pop()
    if tokens and tokens[-1].type == "NAME" and tokens[-1].endswith(".") and tokens[-1].strip("."):
        tokens[-1] = like(tokens[-1], "NAME", tokens[-1].rstrip("."))
    return tokens


@dataclass
class Row:
    """Mathematics, with a token of type REASON for each reason."""

    tokens: list[Token] = field(default_factory=list)
    open: bool = False  # a bracket of the row above is still open
    broken: bool = False  # it follows a `\\`
    indent: int = 0  # in plain text its column; in LaTeX, whether a wide space comes first
    equates: bool = False
    first: Token | None = None
    last: Token | None = None

    def add(self, token: Token) -> None:
        self.tokens.append(token)
        self.first, self.last = token if self.first is None else self.first, token

    def trim(self) -> None:
        reasons = [token for token in self.tokens if token.type == "REASON"]
        while self.tokens and self.tokens[-1].type == "REASON":
            self.tokens.pop()
        trailing = reasons[sum(token.type == "REASON" for token in self.tokens) :]
        self.tokens = _unpunctuated(self.tokens) + trailing
        mathematics = [token for token in self.tokens if token.type != "REASON"] or [None]
        self.first, self.last = mathematics[0], mathematics[-1]


class _Scanner:
    """Tells mathematics from reasons. What could be either is taken as mathematics, so a slip is never skipped."""

    def __init__(self, is_name: Callable[[str], bool]) -> None:
        self.is_name, self.depth = is_name, 0
        self.rows: list[Row] = []

    def scan(self, line: list[Token]) -> None:
        latex = bool(line) and line[0].type in ("BEGIN", "BREAK")
        row = Row(open=self.depth > 0, broken=latex and line[0].type == "BREAK")
        self.rows.append(row)
        self.line, at, columns = line, int(latex), 0
        while at < len(line):
            token = line[at]
            if token.type in _SPACE and not (self.depth and not latex and _is_and(line, at)):
                columns += token.type == "AMPERSAND"
                row.indent |= row.first is None and token.type == "GAP"
            elif not self.depth and self._separates(row, at, columns):
                row = Row()
                self.rows.append(row)
                at -= bool(columns) and self._is_mathematics(at)
                columns = 0
            elif end := self._reason_end(row, at, columns):
                reason = [part for part in line[at + (token.lower() == "by") : end] if part.type != "AMPERSAND"]
                row.tokens.append(like(token, "REASON", " ".join(map(spell, _apart(reason)))))
                at = end - 1
            else:
                self.depth += (token.type == "OPEN") - (token.type == "CLOSE")
                row.indent = row.indent if latex or row.first is not None else token.column or 0
                row.equates |= token.type == "EQUALS" and not self.depth
                row.add(like(token, "COMMA") if token == "&" else token)
                columns = 0
            at += 1
        self.depth = max(self.depth, 0)

    def _next(self, at: int) -> int:
        at += 1
        while at < len(self.line) and self.line[at].type in _SPACE:
            at += 1
        return at

    def _type(self, at: int) -> str:
        return self.line[at].type if at < len(self.line) else ""

    def _is_mathematics(self, at: int) -> bool:
        token = self.line[at]
        if token.type not in ("NAME", "TEXT"):
            return token.type in (*_OPEN_ENDED, "SUM", "INTEGRAL", "FRACTION", "QUOTED", "CLOSE")
        if self._type(at + 1) in ("OPEN", "SUB", "SUP", "STAR") and (is_operator(token.value) or token == "d"):
            return token.lower() != "by"
        if token.type == "NAME":
            return token.startswith(("sum_", "Σ")) or self._type(at + 1) == "OPEN"
        return self.is_name(token.value) or (at > 0 and self.line[at - 1].type in ("SUB", "SUP"))

    def _equation_follows(self, at: int) -> bool:
        return len(split(self.line[at : at + 2000], "EQUALS")) > 1

    def _separates(self, row: Row, at: int, columns: int) -> bool:
        """Does another equation start here: after a comma, after "and", or in the next pair of columns?"""
        token = self.line[at]
        if token.type in ("COMMA", "SEMICOLON"):
            return (
                token == ";"
                or row.last is None
                or row.last.type not in ("NAME", "PRIME")
                or self._type(at + 1) != "NAME"
                or self._is_mathematics(at + 1)
            )
        if token.type == "TEXT" and self._is_mathematics(at):
            return False
        if token.type == "TEXT" or token in ("⇒", "⟹", "∴", "and", "where"):
            leads = row.first is None and not columns and not re.match(r"\W*(%s)\b" % "|".join(_BECAUSE), token, re.I)
            following = self._next(at)
            links = token.type != "NAME" or not self.is_name(token.value)
            if following == len(self.line):
                return links and bool(_LINK.fullmatch(token))
            return (
                links
                and (leads or bool(_LINK.fullmatch(token)))
                and self._type(following) != "EQUALS"
                and self._equation_follows(following)
            )
        complete = row.equates and row.last is not None and row.last.type not in _OPEN_ENDED
        return (
            columns == 1
            and complete
            and token.type == "NAME"
            and self._is_mathematics(at)
            and self._equation_follows(at)
        )

    def _reason_end(self, row: Row, at: int, columns: int) -> int:
        """Where the reason that starts here ends, or 0 if none does."""
        line, token = self.line, self.line[at]
        if token.type == "TAG":
            return at + 1
        awaited = row.last is not None and row.last.type in (*_OPEN_ENDED, "SUB", "SUP")
        if columns and row.last is not None and row.last.type != "EQUALS" and token.type not in _OPEN_ENDED:
            if columns > 1 or not (self.depth or awaited or self._is_mathematics(at) or token.type == "OPEN"):
                return len(line)
        if token.type == "TEXT" and not self._is_mathematics(at):
            spaced = at > 1 and line[at - 1].type in ("GAP", "AMPERSAND")
            if self.depth and not (spaced and self._type(self._next(at)) in ("", "OPEN", "TAG") and " " in token):
                return 0
            return at + 1 if awaited or self._type(self._next(at)) == "EQUALS" else len(line)
        if self.depth:
            return 0
        if (
            token.type in ("NAME", "OTHER")
            and token.lower() in _BECAUSE
            and (token == "by" or not self.is_name(token.value))
        ):
            return next((end for end in range(at, len(line)) if line[end].type == "NEWLINE"), len(line))
        return len(line) if token.type == "OPEN" and not awaited and self._is_remark(row, at) else 0

    def _is_remark(self, row: Row, at: int) -> bool:
        """Is this bracket a guard, a remark such as `(rule 2)`, or an equation's number?"""
        if (
            row.last is not None
            and row.last.type in ("NAME", "TEXT")
            and self.line[at - 1].end_pos == self.line[at].start_pos
        ):
            return False
        inside = split(self.line[at + 1 : at + 200], "CLOSE", closing=True)[0]
        if not inside or any(token.type == "INDEPENDENT" for token in inside):
            return bool(inside)
        if self._is_mathematics(at + 1) or self.is_name(inside[0].value):
            return False
        if NUMERAL.fullmatch(inside[0]):
            spaced = (
                self.line[at - 1].type in _SPACE
                or (self.line[at].start_pos or 0) > (self.line[at - 1].end_pos or 0) + 1
            )
            return (
                len(inside) == 1
                and at + 3 == len(self.line)
                and spaced
                and row.last is not None
                and row.last.type == "CLOSE"
            )
        worded = inside[0].type == "TEXT" or (inside[0].type == "NAME" and len(inside[0]) > 1)
        return worded and all(token.type != "BAR" for token in inside[:4]) and not is_operator(inside[0].value)


def _apart(reason: list[Token]) -> list[list[Token]]:
    """Each piece of text in a reason by itself, so that a space comes between it and its neighbours."""
    pieces: list[list[Token]] = [[]]
    for token in reason:
        pieces += [[token], []] if token.type in ("TEXT", "TAG") else [[*pieces.pop(), token]]
    return [piece for piece in pieces if piece]


def statements(tokens: Sequence[Token], is_name: Callable[[str], bool]) -> list[list[Token]]:
    """Each chain of equations, or definition, as one list of tokens. `is_name` knows the nodes."""
    scanner = _Scanner(is_name)
    for line in _lines(tokens):
        scanner.scan(line)
    rows: list[Row] = []
    for row in scanner.rows:
        row.trim() if not scanner.depth or not row.open else None
        if row.first is not None:
            rows.append(row)
        elif rows:
            rows[-1].tokens += row.tokens
    joined: list[list[Token]] = []
    start = above = Row()
    for row, below in zip(rows, [*rows[1:], Row()], strict=False):
        if joined and _continues(row, start, above, below):
            _extend(joined[-1], row.tokens)
        else:
            start = row
            joined.append(row.tokens)
        above = row
    return joined


def _continues(row: Row, start: Row, above: Row, below: Row) -> bool:
    assert row.first is not None and above.last is not None
    if row.open or above.last.type in _OPEN_ENDED or (row.first.type in _OPEN_ENDED and row.first not in "-−–"):
        return True
    if row.first.type == "SIGN":
        return row.broken or row.indent > start.indent
    if row.equates:
        return False
    alone = below.first is None or below.first.type != "EQUALS"
    return (row.broken and (alone or row.indent > start.indent)) or (alone and row.indent > start.indent)
