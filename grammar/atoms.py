"""What stands between the commas of a term: a variable, its value and its world, in any of their spellings."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lark import Token

from grammar import limits
from grammar.events import NOTHING, Atom, Events, Value
from grammar.masks import bits, mask_of
from grammar.names import node_names, unquote
from grammar.operators import NUMERAL, with_underscores
from grammar.parser import Node
from grammar.problem import Problem
from grammar.symbols import Symbols
from grammar.tokens import fault, like

_HAT = "\u0302"
_MISSING = ("m", "NA", "?")


class Item(NamedTuple):
    """An atom as it was written."""

    token: Token
    variable: int  # past the graph's variables for an S node of `transport:`
    label: str = ""  # primes, or what else tells this symbol from the variable's others
    literal: str | None = None
    world: Events = NOTHING
    proxy: bool = False
    action: bool = False
    valued: bool = False  # it has an `=`


def literal(token: Token, word: str) -> str:
    """One spelling for each number, since different literals are different values."""
    digits = word.removeprefix("-")
    if not NUMERAL.fullmatch(digits):
        return word
    if len(digits) > limits.DIGITS:
        raise fault(token, f"`{digits[:20]}...` is longer than the limit of {limits.DIGITS} digits")
    whole, _, decimals = digits.partition(".")
    size = f"{whole.lstrip('0') or '0'}.{decimals}".rstrip("0").rstrip(".")
    return size if word == digits or size == "0" else "-" + size


def _flat(word: Node) -> tuple[bool, Token, list[Node | Token]]:
    """Whether a word has a hat, its name and its marks, without the braces of `{x_1}'` or `\\hat{x}`."""
    hat, children = False, word.children
    while True:
        if isinstance(children[0], Token) and children[0].type == "HAT":
            hat, children = True, children[1:]
        if isinstance(children[0], Token):
            return hat, children[0], children[1:]
        if (inner := only_word(children[0])) is None:
            raise fault(children[0].start, f"expected one variable within this `{children[0].start}`")
        children = inner.children + children[1:]


def only_word(group: Node) -> Node | None:
    if len(group.children) == 2 and len(group.children[1].children) == 1:
        word: Node = group.children[1].children[0]
        return word
    return None


def script_text(script: Node | Token) -> str | None:
    """The text of a subscript or superscript that is only a name: `1` for `_1`, and `pi_1` for `^{(pi_{1})}`."""
    if isinstance(script, Token):
        return unquote(script)
    if script.rule == "script":
        return script_text(script.children[1])
    if (word := only_word(script)) is None or isinstance(word.children[0], Token) > (word.start.type == "NAME"):
        return None
    head, *marks = word.children
    if not all(isinstance(mark, Node) and mark.start.type == "SUB" for mark in marks):
        return None
    texts = [script_text(part) for part in (head, *marks)]
    return None if None in texts else "_".join(map(str, texts))


def as_atoms(script: Node | Token) -> Node:
    """The group of a script, made up if the author left out the braces."""
    if isinstance(script, Token):
        return Node("group", [script, Node("atom", [Node("word", [script])])])
    if script.rule == "script":
        return as_atoms(script.children[1])
    word = only_word(script)
    return as_atoms(word.children[0]) if word and len(word.children) == 1 and word.start.type == "OPEN" else script


class AtomReader:
    def __init__(self, problem: Problem, symbols: Symbols) -> None:
        self.problem, self.graph, self.symbols = problem, problem.graph, symbols
        self.nodes = node_names(problem)
        self.depth = 0

    def name(self, variable: int) -> str:
        return self.nodes.names[variable]

    def value(self, item: Item) -> Value:
        if item.variable >= len(self.graph.names):
            raise fault(
                item.token, f"`{item.token}` marks a difference between populations; it can only be a condition"
            )
        if item.literal is None:
            return self.symbols.index(item.variable, item.label)
        if self.graph.binary >> item.variable & 1 and item.literal not in ("0", "1"):
            name = self.name(item.variable)
            raise fault(item.token, f"`{name}={item.literal}`: {name} is binary, so its values are 0 and 1")
        return item.literal

    def items(self, children: Sequence[Node | Token], script: bool = False) -> Iterator[Item]:
        """The atoms of a list that has only commas."""
        for child in children:
            if isinstance(child, Node):
                yield from self._atom(child, script)
            elif child.type == "RUN":
                for word in child[:-2].split(", "):
                    name = word.rstrip("'")
                    if (variable := self.nodes.find(name)) is not None and len(word) - len(name) <= limits.PRIMES:
                        yield Item(child, variable, word[len(name) :])
                    else:
                        primes = [like(child, "PRIME", "'")] * (len(word) - len(name))
                        yield from self._atom(
                            Node("atom", [Node("word", [like(child, "NAME", name), *primes])]), script
                        )
            elif child not in (",", ";", "&", "∧", "∩"):
                raise fault(child, f"unexpected `{child}` in a list of variables; separate them with commas")

    def plain_items(self, group: Node, role: str, script: bool = False) -> list[Item]:
        """The atoms of a group that may hold only variables and their values."""
        items = list(self.items(group.children[1:], script))
        for item in items:
            if item.world or item.proxy or item.action:
                raise fault(item.token, f"`{item.token}` must be a plain variable or value, as it is {role}")
        return items

    def _atom(self, atom: Node, script: bool) -> Iterator[Item]:
        word = atom.children[0]
        if len(atom.children) == 1 and len(word.children) == 1 and isinstance(word.children[0], Node):
            yield from self.items(word.children[0].children[1:], script)  # brackets round a whole list
            return
        if len(word.children) == 2 and word.start.type == "HAT" and isinstance(word.children[1], Node):
            if only_word(word.children[1]) is None and len(atom.children) == 1:
                yield from (item._replace(action=True) for item in self.plain_items(word.children[1], "an action"))
                return
        hat, token, marks = _flat(word)
        if self._is_do(token, marks) and len(atom.children) == 1:
            assert isinstance(marks[0], Node)
            if not (actions := self.plain_items(marks[0], "an action")):
                raise fault(token, f"`{token}()` sets nothing; write it as in `do(x)`")
            yield from (item._replace(action=True) for item in actions)
            return
        text = unquote(token)
        if script and not self.nodes.matches(text) and len(text) > 1:  # `Y_{xz}`
            stem = text.partition("_")[0]
            if len(stem) > 1 and stem.isalpha() and not self.nodes.matches(stem) and all(map(self.nodes.matches, stem)):
                yield from (self._variable(like(token, "NAME", letter), [], False) for letter in stem[:-1])
                token = like(token, "NAME", text[len(stem) - 1 :])
        item = self._variable(token, marks, len(atom.children) > 1)
        if len(atom.children) > 1:
            item = self._with_value(item, atom.children[2])
        yield item._replace(action=True) if hat else item

    def _is_do(self, token: Token, marks: Sequence[Node | Token]) -> bool:
        if token.lower() not in ("do", "set") or len(marks) != 1 or not isinstance(marks[0], Node):
            return False
        return marks[0].rule == "group" and (token + marks[0].start == "do(" or not self.nodes.matches(token.value))

    def _variable(self, token: Token, marks: list[Node | Token], valued: bool) -> Item:
        """A name and its marks. The longest name of a node wins; what is left is a label or a world."""
        text = unquote(token)
        if not marks and (variable := self.nodes.find(text)) is not None:
            return Item(token, variable)
        hat = False
        if not text.isascii() and not self.nodes.matches(text):
            text = unicodedata.normalize("NFKD", with_underscores(text))
            hat, text = _HAT in text, unicodedata.normalize("NFC", text.replace(_HAT, ""))
        for at, mark in enumerate(marks):
            if isinstance(mark, Node):
                script = script_text(mark) if mark.rule == "script" else None
                joins = script and (mark.start.type == "SUB" or not self.nodes.matches(text))
                if joins and self.nodes.matches(f"{text}_{script}"):
                    text, marks = f"{text}_{script}", marks[:at] + marks[at + 1 :]
                break
        whole = text
        if token[0] != '"' and text.count("_") < limits.WORLDS:
            while "_" in text and not self.nodes.matches(text):
                text = text.rpartition("_")[0]
        if (variable := self.nodes.find(text)) is None:
            raise fault(token, self.nodes.complaint(text if self.nodes.matches(text) else whole))
        if subscript := whole[len(text) + 1 :]:
            marks = self._with_subscript(token, whole, subscript, marks, valued or text[0].isupper())
        elif whole != text:
            raise fault(token, self.nodes.complaint(whole))
        return self._marked(Item(token, variable, action=hat), marks, valued or text[0].isupper())

    def _with_subscript(
        self, token: Token, whole: str, subscript: str, marks: list[Node | Token], capital: bool
    ) -> list[Node | Token]:
        """The marks of a word such as `Y_x`, whose subscript the lexer could not tell from a name."""
        stem = subscript.partition("_")[0]
        if not (subscript.isdigit() or self.nodes.matches(subscript) or all(map(self.nodes.matches, stem or "_"))):
            if not self.nodes.matches(stem):
                raise fault(token, self.nodes.complaint(whole))
        inner: list[Token] = [like(token, "NAME", subscript)]
        while marks and isinstance(marks[0], Token) and marks[0].type == "PRIME" and not subscript.isdigit():
            if not capital:
                first = whole[: -len(subscript) - 1]
                raise fault(
                    token, f"`{whole}'` is ambiguous: write `{first}'_{subscript}` or `{first}_{{{subscript}'}}`"
                )
            inner, marks = [*inner, marks[0]], marks[1:]
        group = Node("group", [token, Node("atom", [Node("word", inner)])])
        return [Node("script", [like(token, "SUB", "_"), group]), *marks]

    def _marked(self, item: Item, marks: Sequence[Node | Token], capital: bool) -> Item:
        label, primes, proxy = "", 0, False
        settings: list[Node | Token] = []
        for mark in marks:
            if isinstance(mark, Token):
                if mark.type == "PRIME":
                    primes += 1
                elif item.variable in self.problem.indicators:
                    proxy = True
                elif capital:
                    name = self.name(item.variable)
                    raise fault(mark, f"`{item.token}*` is a proxy, but `missing:` does not list {name}")
                else:
                    label += "*"
                continue
            text = script_text(mark) if mark.start.type == "SUB" else None
            if text and text.isdigit() and not (capital and self._binary_causes(item.variable, 0).bit_count() == 1):
                label += "_" + text
            else:
                settings += as_atoms(mark).children[1:]
        if primes > limits.PRIMES:
            raise fault(item.token, f"`{item.token}` has more primes than the limit of {limits.PRIMES}")
        world = self._world(item, settings) if settings else NOTHING
        return item._replace(label=label + "'" * primes, proxy=proxy, world=world)

    def _binary_causes(self, variable: int, besides: int) -> int:
        if variable >= len(self.graph.names):
            return 0
        causes = frontier = self.graph.parents[variable]
        while frontier:
            parents = 0
            for cause in bits(frontier):
                parents |= self.graph.parents[cause]
            frontier, causes = parents & ~causes, causes | parents
        return causes & self.graph.binary & ~besides

    def _world(self, owner: Item, settings: list[Node | Token]) -> Events:
        self.depth += 1
        try:
            if self.depth > limits.WORLDS:
                raise fault(owner.token, f"subscripts are nested deeper than the limit of {limits.WORLDS}")
            numerals = [setting for setting in settings if self._is_numeral(setting)]
            items = list(self.items([setting for setting in settings if setting not in numerals], script=True))
        finally:
            self.depth -= 1
        for numeral in numerals:
            assert isinstance(numeral, Node)
            causes = self._binary_causes(owner.variable, mask_of(item.variable for item in items))
            if causes.bit_count() != 1:
                name, found = self.name(owner.variable), ", ".join(self.graph.named(causes)) or "none"
                raise fault(
                    owner.token,
                    f"`{name}({numeral.start})` needs exactly one `binary:` cause of {name} (found: {found}); "
                    f"name the variable, as in `{name}[X={numeral.start}]`",
                )
            items.append(
                Item(numeral.start, causes.bit_length() - 1, literal=literal(numeral.start, numeral.start.value))
            )
        seen = set()
        for item in items:
            if item.variable in seen:
                raise fault(item.token, f"`{self.name(item.variable)}` is set twice in one subscript")
            if item.proxy or (item.world and (item.valued or item.label)):
                raise fault(item.token, f"`{item.token}` cannot stand so in a subscript; write as in `Y[x, M[x']]`")
            seen.add(item.variable)
        values = [self.value(item) for item in items]
        return Events.of(
            0, (Atom(i.variable, None if i.world else v, i.world) for i, v in zip(items, values, strict=True))
        )

    def _is_numeral(self, atom: Node | Token) -> bool:
        if isinstance(atom, Token) or len(atom.children) > 1 or atom.children[0].children != [atom.start]:
            return False
        return atom.start.isdigit() and not self.nodes.matches(atom.start.value)

    def _with_value(self, item: Item, word: Node) -> Item:
        """`X=1`, `X=x'`, `X*=m`, or in a subscript `M=M[x]`."""
        name = self.name(item.variable)
        if item.label:
            raise fault(item.token, f"no node `{item.token}{item.label.lstrip('_') * (item.label not in item.token)}`"
                        f" can take a value; write `{name}=...`, or a world as in `{name}[X=1]=...`")  # fmt: skip
        hat, token, marks = _flat(word)
        text = unquote(token)
        if not NUMERAL.fullmatch(text) and (marks or self._spells(text, item.variable)):
            own = self._variable(token, marks, False)
            if own.variable != item.variable or (own.world and (item.world or not self.depth)) or hat:
                raise fault(
                    token, f"`{token}` with its marks is not a value of {name}; write as in `{name}={name.lower()}'`"
                )
            if own.world:
                return own
            return item._replace(label=own.label, proxy=item.proxy or own.proxy, valued=True)
        if marks or hat:
            raise fault(token, f"the literal `{token}` cannot have a prime, hat or subscript")
        if item.proxy and text in _MISSING:
            absent = "1" if self.problem.recorded == "0" else "0"
            return Item(item.token, self.problem.indicators[item.variable], "", absent, item.world, valued=True)
        return item._replace(literal=literal(token, text), valued=True)

    def _spells(self, text: str, variable: int) -> bool:
        """Is this word a symbol of the variable, as `x` and `x_0` are of X?"""
        if matches := self.nodes.matches(text):
            return variable in matches
        stem, _, subscript = unicodedata.normalize("NFKC", with_underscores(text)).rpartition("_")
        inner = subscript.isdigit() or bool(self.depth and self.nodes.matches(subscript))
        return self.nodes.find(stem if inner else stem + subscript) == variable
