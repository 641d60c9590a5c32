"""Which words of an expression are operators. A word is one only before its bracket or subscript.

The result has the token types of expression.lark, and few shapes: a sum has its symbols in a group, and a value
that is used as a number is a call of `value`.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Sequence

from lark import Token

from grammar.names import Names, fold
from grammar.tokens import fault, like, match_brackets

PROBABILITY = ("P", "p", "Pr", "pr", "Prob", "prob", "f")
EXPECTATION = ("E",)
QUERIES = ("ATE", "ACE", "TE", "ETT", "ATT", "ETU", "ATU", "CDE", "NDE", "NIE", "PN", "PS", "PNS")
VALUE = "value"
NUMERAL = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+")
_SUM = re.compile(r"(?:sum|Sum|SUM|Σ)(?:_(.*))?|Σ(.+)")
_IN_GROUPS = {"QUOTED": "NAME", "TEXT": "NAME", "CLOSE": "_CLOSE"} | dict.fromkeys(
    ("COMMA", "BAR", "SIGN", "SEMICOLON", "AMPERSAND", "IN"), "SEPARATOR"
)
_OUTSIDE = {"OPEN": "_LEFT", "CLOSE": "_RIGHT", "STAR": "OPERATOR", "TIMES": "OPERATOR", "SLASH": "OPERATOR"}


def is_operator(word: str) -> bool:
    """Could this word, outside a term, be taken for something other than a node?"""
    word = unicodedata.normalize("NFKC", word)
    stem = word.partition("_")[0]
    return stem in (*PROBABILITY, *EXPECTATION, *QUERIES, VALUE, "by", "frac") or bool(_SUM.fullmatch(word))


def as_group(tokens: Sequence[Token]) -> list[Token]:
    """A bare list of atoms, as the grammar reads it."""
    match_brackets(tokens)
    return [like(tokens[0], "_LIST", ""), *_group(tokens)]


def _group(tokens: Sequence[Token]) -> list[Token]:
    return [like(tokens[0], "OPEN", "{"), *_inside(tokens), like(tokens[-1], "_CLOSE", "}")]


def _inside(tokens: Sequence[Token]) -> list[Token]:
    marked: list[Token] = []
    for token in tokens:
        if len(marked) > 1 and marked[-1] in ("-", "−") and marked[-2].type == "EQUALS":
            marked[-1] = like(token, token.type, "-" + token)
        elif token.type == "QUOTED" or token.type not in _IN_GROUPS:
            marked.append(like(token, "NAME") if token.type == "QUOTED" else token)
        else:
            marked.append(like(token, _IN_GROUPS[token.type], "|" if token.type == "BAR" else None))
    return marked


class Marker:
    def __init__(self, tokens: Sequence[Token], nodes: Names, parts: Collection[str]) -> None:
        self.tokens, self.nodes, self.parts = tokens, nodes, parts
        self.closes = match_brackets(tokens)
        self.marked: list[Token] = []
        self.integrals: list[tuple[int, int]] = []  # where the group of each open integral belongs, and its depth
        self.depth = 0

    def mark(self) -> list[Token]:
        at = 0
        while at < len(self.tokens):
            at = self._step(self.tokens[at], at + 1)
        if self.integrals:
            sign = self.marked[self.integrals[-1][0] - 1]
            raise fault(sign, f"`{sign}` does not say over what: add a subscript, or a differential such as `dz`")
        return self.marked

    def _type(self, at: int) -> str:
        return self.tokens[at].type if at < len(self.tokens) else ""

    def _after_marks(self, at: int, kinds: Collection[str] = ("PRIME", "STAR", "SUB", "SUP")) -> int:
        while (kind := self._type(at)) in kinds:
            at = self.closes.get(at + 1, at + 1) + 1 if kind in ("SUB", "SUP") else at + 1
        return min(at, len(self.tokens))

    def _step(self, token: Token, at: int) -> int:
        """Mark what starts with this token. `at` is the place after it; the result is the place to go on from."""
        if token.type in ("SUM", "INTEGRAL"):
            return self._sum(token, [], at)
        if token.type in ("NAME", "TEXT"):
            return self._word(token, at)
        if token.type == "QUOTED":
            return self._value(token, at)
        if token.type == "SUP":
            end = self._after_marks(at - 1, ("SUP",))
            self.marked.append(like(token, "POWER", "".join(self.tokens[at:end]).strip("{()}")))
            return end
        self.depth += (token.type == "OPEN") - (token.type == "CLOSE")
        kind = _OUTSIDE.get(token.type)
        self.marked.append(like(token, kind, "/" if token.type == "SLASH" else None) if kind else token)
        return at

    def _word(self, token: Token, at: int) -> int:
        word = token.value if token.isascii() else unicodedata.normalize("NFKC", with_underscores(token))
        known = bool(self.nodes.matches(token.value))
        if NUMERAL.fullmatch(word):
            self.marked.append(like(token, "NUMBER", word))
            return at
        if (found := _SUM.fullmatch(word)) and (self._type(at) == "SUB" or not known or "_" in word):
            symbol = found[1] or found[2]
            return self._sum(token, [like(token, "NAME", symbol)] if symbol else [], at)
        if (end := self._call(token, word, at) or self._differential(token, at)) is not None:
            return end
        if not known and (found := re.fullmatch(r"([0-9.]+)(\D.*)|(.+?)(Pr|[PpE](?:_.+)?)", word)):
            first, second = found[1] or found[3], found[2] or found[4]
            if (NUMERAL.fullmatch(first) or self.nodes.matches(first)) and len(word) < 40:  # as in `2P(x)`, `yP(y)`
                self._word(like(token, "NAME", first), len(self.tokens))
                return self._word(like(token, "NAME", second), at)
        return self._value(token, at)

    def _call(self, token: Token, word: str, at: int) -> int | None:
        if self._type(at) == "SUB":  # a part called `Q_{1}`
            end = self._after_marks(at, ("SUB",))
            if fold(name := word + "".join(self.tokens[at + 1 : end]).strip("{}")) in self.parts:
                word, at = name, end
        opening = self._after_marks(at)
        stem, _, subscript = word.partition("_")
        head = [like(token, "HEAD", word)]
        if fold(word) in self.parts and self._type(at) != "OPEN" and not self.nodes.matches(word):
            self.marked += [*head, like(token, "OPEN", ""), like(token, "_CLOSE", "")]
            return at
        if opening not in self.closes:
            return None
        if fold(word) not in self.parts and word not in (*QUERIES, VALUE):
            if stem not in (*PROBABILITY, *EXPECTATION) or (stem == "f" and self.nodes.matches(word)):
                return None
            head = [like(token, "HEAD", stem)]
            if subscript:
                primes = self._after_marks(at, ("PRIME",))
                head += [like(token, "SUB", "_"), *_group([like(token, "NAME", subscript), *self.tokens[at:primes]])]
                at = primes
        end = self.closes[opening] + 1
        if stem in EXPECTATION and self._holds_terms(opening + 1):
            self.marked += [like(token, "AVERAGE", stem), *head[1:], *_inside(self.tokens[at:opening])]
            return opening
        self.marked += [*head, *_inside(self.tokens[at:end])]
        return end

    def _holds_terms(self, at: int) -> bool:
        """Is this the inside of an iterated expectation, as in `E[E[Y | x, Z]]`?"""
        while self._type(at) == "OPEN":
            at += 1
        word = self.tokens[at].value
        return word in ("E", "P", "Pr") and word not in self.nodes.exact and self._after_marks(at + 1) in self.closes

    def _value(self, token: Token, at: int) -> int:
        end = self._after_marks(at, ("PRIME", "SUB"))
        self.marked += [like(token, "HEAD", VALUE), *_group([token, *self.tokens[at:end]])]
        return end

    def _sum(self, sign: Token, symbols: list[Token], at: int) -> int:
        self.marked.append(like(sign, "SUM"))
        if not symbols:
            subscripted = self._type(at) == "SUB"
            at += subscripted
            if subscripted and at in self.closes:
                symbols, at = list(self.tokens[at + 1 : self.closes[at]]), self.closes[at] + 1
            elif (subscripted or sign.type == "SUM") and self._type(at) in ("NAME", "QUOTED", "TEXT"):
                return self._sum_over(self.tokens[at], at + 1)
            if sign.type == "INTEGRAL" and not self._names_a_node(symbols):
                self.integrals.append((len(self.marked), self.depth))
                return self._after_marks(at, ("SUP",))
            if not symbols:
                raise fault(sign, f"`{sign}` does not say over what; write it as in `sum_{{z}}`")
            if self._type(at) == "SUP":  # from 0 to 1 is the range of a binary variable
                end = self._after_marks(at, ("SUP",))
                if symbols[-2:] != ["=", "0"] or "".join(self.tokens[at + 1 : end]).strip("{}") != "1":
                    raise fault(sign, f"`{sign}` runs over all values of a variable; leave out its limits")
                both = [like(sign, "NAME", "0"), like(sign, "COMMA", ","), like(sign, "NAME", "1")]
                symbols, at = [*symbols[:-2], like(sign, "IN", "∈"), *_group(both)], end
            self.marked += _group(symbols)
            return at
        return self._sum_over(symbols[0], at)

    def _sum_over(self, symbol: Token, at: int) -> int:
        """A sum whose one symbol has no braces."""
        if symbol[-1] in "PpE" and not self.nodes.matches(symbol.value) and self.nodes.matches(symbol[:-1]):
            self.marked += _group([like(symbol, "NAME", symbol[:-1])])  # as in `\sum_zP(z)`
            return self._word(like(symbol, "NAME", symbol[-1]), at)
        end = self._after_marks(at, ("PRIME", "SUB"))
        while self._type(end) == "COMMA" and self._type(end + 1) == "NAME":
            end = self._after_marks(end + 2, ("PRIME", "SUB"))
        self.marked += _group([symbol, *self.tokens[at:end]])
        return end

    def _names_a_node(self, symbols: Sequence[Token]) -> bool:
        return bool(symbols) and symbols[0].type == "NAME" and bool(self.nodes.matches(symbols[0].value))

    def _differential(self, token: Token, at: int) -> int | None:
        """`dz` names the symbol of the innermost open integral; `dP(z)` and `dF(z)` are also the factor `P(z)`."""
        integrated = any(other.type == "INTEGRAL" for other in self.tokens[:at]) if token[0] == "d" else False
        if not integrated or (token != "d" and self.nodes.matches(token.value)):
            return None
        if token != "d":
            name = like(token, "NAME", token[1:])
        elif self._type(at) == "NAME":
            name, at = self.tokens[at], at + 1
        else:
            return None
        opening = self._after_marks(at)
        if name in ("P", "F", "p") and opening in self.closes:
            end = self.closes[opening] + 1
            inside = self.tokens[opening + 1 : end - 1]
            symbols = inside[: next((i for i, other in enumerate(inside) if other.type == "BAR"), None)]
            self.marked += [like(name, "HEAD", "P"), *_inside(self.tokens[at:end])]
        else:
            end = self._after_marks(at, ("PRIME", "SUB"))
            symbols = [name, *self.tokens[at:end]]
        if self.integrals and symbols:
            place, depth = self.integrals.pop()
            if depth != self.depth:
                raise fault(token, f"the differential `{token}` is not within the same brackets as its integral")
            self.marked[place:place] = _group(symbols)
            if self._more(end):  # a differential ends its integral
                self.marked.insert(place - 1, like(token, "_LEFT", "("))
                self.marked.append(like(token, "_RIGHT", ")"))
        return end

    def _more(self, at: int) -> bool:
        return self._type(at) not in ("", "CLOSE", "SIGN") and self.marked[-1].type != "SUM" and at > 0


def with_underscores(word: str) -> str:
    """`x₁` as `x_₁`, which is `x_1` in compatibility form."""
    return re.sub(r"(?<![_₀-ₜᵢ-ᵪ])(?=[₀-ₜᵢ-ᵪ])", "_", word)
