"""Diagrams in dagitty's format and in Graphviz's DOT, which it is based on."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from lark import Token

from grammar import limits
from grammar.drawing import ARROWS, Drawing, Place
from grammar.errors import InputError
from grammar.parser import Node, parse
from grammar.tokens import Passage, excerpt, fault, letters, like, match_brackets

_STRING = r'"(?:[^"\\]|\\(?s:.))*+"'
_TAG = r"<(?:[^<>]|<[^<>]*+>)*+>"
_IDLE = r"(?:\s|//.*+|#.*+|/\*(?s:.*?)\*/)*+"
HEADER = re.compile(
    rf"{_IDLE}(?P<call>(?:[\w.]+\s*(?:<-|=)\s*)?(?:dagitty::)?dagitty\s*\(\s*['\"]\s*)?(?:strict\s+)?"
    rf"(?P<type>dag|digraph|graph|pdag|cpdag|mag|pag)(?:\s+(?:{_STRING}|[\w.]+))?{_IDLE}(?=\{{)",
    re.IGNORECASE,
)
_MARKS = {
    "latent": ("latent", "unobserved", "l", "u"),
    "exposure": ("exposure", "source", "e"),
    "outcome": ("outcome", "target", "o"),
    "selected": ("selected", "s"),
    "adjusted": ("adjusted", "a"),
}
MARKS = {word: mark for mark, words in _MARKS.items() for word in words}
_NO = ("false", "no", "0")
_ATTRIBUTE = re.compile(
    rf"//.*|/\*(?s:.*?)(?:\*/|\Z)|({_STRING}|[^\s=,;\[\]]+)(?:\s*=\s*({_STRING}|{_TAG}|[^\s=,;\[\]]+))?"
)


def _text(word: str) -> str:
    """Quoted strings may be joined by `+`. Only a quote and a line end can be escaped."""
    if word[0] != '"':
        return str(word)
    return "".join(part[1:-1] for part in re.findall(_STRING, word)).replace("\\\n", "").replace('\\"', '"')


def _tokens(passage: Passage, start: int, dot: bool) -> Iterator[Token]:
    text, name = passage.text, f"-?[{letters(passage.text)}]++"
    pattern = re.compile(
        rf"(?P<idle>[\s;]++|//.*|#.*|/\*(?s:.*?)(?:\*/|\Z)|subgraph(?:\s+(?:{_STRING}|{name}))?\s*(?=\{{))"
        r"|(?P<ARROW><-+>|[<@]?--?[>@](?!-)|<-|@?--|[←→↔])|(?P<DEFAULTS>(?:graph|node|edge)(?=\s*\[))"
        rf"|(?P<NAME>(?:{name}|{_STRING}(?:\s*\+\s*{_STRING})*+|{_TAG}))(?:\s*:\s*(?:{name}|{_STRING})){{0,{2 * dot}}}"
        rf"|(?P<ATTRIBUTES>\[(?:{_STRING}|=\s*{_TAG}|[^\]\[\"{{}}])*+\])|(?P<OPEN>\{{)|(?P<CLOSE>\}})"
        r"|(?P<_COMMA>,)|(?P<EQUALS>=)|(?P<OTHER>.)",
        re.IGNORECASE if dot else 0,
    )
    (line, column), count, arrows = passage.place(start), 0, 0
    origin = start - column
    for found in pattern.finditer(text, start):
        kind = found.lastgroup or ""
        if kind != "idle" and (dot or kind != "_COMMA"):
            plain = kind == "DEFAULTS" and not dot and found[0] == "edge"
            token = Token("NAME" if plain else kind, found[kind], found.start(), line, found.start() - origin)
            count, arrows = count + 1, arrows + (kind == "ARROW")
            if arrows > limits.EDGES or count > 5 * limits.EDGES:
                raise fault(token, f"the graph is past the limits of {limits.NODES:,} nodes and {limits.EDGES:,} edges")
            if kind == "NAME" and token[0] == "-" and text[found.start() - 1].isalnum():
                raise fault(token, f"the name that ends in {excerpt(token)} has a hyphen, so it needs quotes")
            if kind == "OTHER" and token in ("[", '"', "<"):
                raise fault(token, f"this `{token}` is never closed")
            yield token
        if "\n" in found[0]:
            line, origin = line + found[0].count("\n"), found.start() + found[0].rindex("\n")


def read_dot(passage: Passage) -> Drawing:
    """The text must start as `HEADER` says."""
    header = HEADER.match(passage.text)
    assert header
    kind = header["type"].lower()
    if kind not in ("dag", "digraph"):
        message = f"`{header['type']} {{` may have edges without a direction; docalc reads `dag {{` and `digraph {{`"
        raise passage.fault(message, header.start("type"))
    if header["call"]:  # as dagitty's site shows it for R
        passage = passage._replace(text=re.sub(r"(?<=\})\s*+['\"]\s*+\)\s*+\Z", "", passage.text))
    tokens = list(_tokens(passage, header.end(), kind == "digraph"))
    end = match_brackets(tokens)[0] + 1
    if end < len(tokens):
        raise fault(tokens[end], f"unexpected {excerpt(tokens[end])} after the `}}` that ends the graph")
    _count_nodes(tokens)
    bare = [like(token, "_" + token.type) if token.type in ("OPEN", "CLOSE") else token for token in tokens]
    tree = parse("dot", bare, tokens)
    reader = _Reader(kind == "digraph")
    reader.block(tree.children[0], {"node": {}, "edge": {}})
    return reader.drawing


def _count_nodes(tokens: Sequence[Token]) -> None:
    """Refuse too many before the time is spent to parse them."""
    drawing = Drawing()
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token.type == "NAME" and "EQUALS" not in (before.type, after.type):
            drawing.node(_text(token), _place(token))


def _place(token: Token) -> Place:
    return token.line or 1, token.column or 1


class _Reader:
    def __init__(self, dot: bool) -> None:
        self.dot, self.drawing, self.work = dot, Drawing(), 0

    def block(self, block: Node, inherited: Mapping[str, Mapping[str, str]]) -> list[str]:
        """The nodes of a block, which an arrow to it reaches. Defaults hold to the end of their block."""
        defaults, members = dict(inherited), {}
        for statement in block.children:
            parts = statement.children
            kinds = [getattr(part, "type", "") for part in parts]
            if "EQUALS" in kinds:
                continue
            size = kinds.index("ATTRIBUTES") if "ATTRIBUTES" in kinds else len(parts)
            pairs = (pair for part in parts[size:] for pair in _ATTRIBUTE.findall(part[1:-1]) if pair[0])
            attributes = {_text(key).lower(): _text(value or "true") for key, value in pairs}
            attributes = {key: value for key, value in attributes.items() if key in _READ}
            if kinds[0] == "DEFAULTS":
                defaults[parts[0].lower()] = {**defaults.get(parts[0].lower(), {}), **attributes}
                continue
            ends = [self._end(part, defaults) for part in parts[:size:2]]
            for at, arrow in enumerate(parts[1:size:2]):
                self._edges(ends[at], arrow, ends[at + 1], {**defaults["edge"], **attributes})
            for name in ends[0] if size == 1 and attributes else ():
                self._describe(name, attributes, _place(parts[-1]))
            members.update(dict.fromkeys(name for end in ends for name in end))
        return list(members)

    def _end(self, part: Node | Token, defaults: Mapping[str, Mapping[str, str]]) -> list[str]:
        if isinstance(part, Node) and part.rule == "block":
            return self.block(part, defaults)
        names = []
        for token in part.children if isinstance(part, Node) else [part]:
            names.append(name := _text(token))
            if name not in self.drawing.nodes:
                self.drawing.node(name, _place(token))
                self._describe(name, defaults["node"], _place(token))
        return names

    def _describe(self, name: str, attributes: Mapping[str, str], place: Place) -> None:
        for key, value in attributes.items():
            if key == "observed":  # as DoWhy writes a latent
                key, value = "latent", str(value.lower() in _NO)
            if key == "target" and value.lower() not in ("true", "yes", "1", *_NO):
                continue  # in DOT, the window that a link opens
            if key in MARKS and value.lower() in _NO:
                self.drawing.marked(MARKS[key]).pop(name, None)
            elif key in MARKS:
                self.drawing.marked(MARKS[key])[name] = place
            elif key == "pos":
                try:
                    x, y = map(float, value.rstrip("!").split(",")[:2])
                except ValueError:
                    x = y = math.nan
                if not math.isfinite(x + y):
                    raise InputError(
                        f'the position {excerpt(value)} of `{name}` is not two numbers, as in "1,2"', *place
                    )
                self.drawing.positions[name] = (x, 0.0 - y if self.dot else y)  # in DOT, y grows upwards

    def _edges(self, tails: list[str], token: Token, heads: list[str], attributes: Mapping[str, str]) -> None:
        arrow = ARROWS.get(token.value)
        if self.dot and "invis" in attributes.get("style", ""):
            return  # it only steers the layout
        if arrow == "->":
            direction = attributes.get("dir", "forward").lower()
            head = direction in ("forward", "both") and attributes.get("arrowhead") != "none"
            tail = direction in ("back", "both") and attributes.get("arrowtail") != "none"
            arrow = "<" * tail + "-" + ">" * head
        if arrow not in ARROWS:
            edge = excerpt(f"{' '.join(tails[:5])} {token} {' '.join(heads[:5])}")
            raise fault(
                token, f"{edge} has no direction, so no causal meaning; use `->`, `<-` or `<->` (`dir=both` in DOT)"
            )
        self.work += len(tails) * len(heads)
        if self.work > 2 * limits.EDGES:
            raise fault(token, f"the graph has more edges than the limit of {limits.EDGES:,}")
        for first in tails:
            for second in heads:
                self.drawing.edge(first, arrow, second, _place(token))


_READ = {*MARKS, "observed", "pos", "style", "dir", "arrowhead", "arrowtail"}


def dagitty_text(drawing: Drawing) -> str:
    """Text that reads as the same drawing, nodes in the same order."""
    rows = []
    for name in drawing.nodes:
        attributes = [mark for mark, names in drawing.marks.items() if name in names]
        if name in drawing.positions:
            attributes.append('pos="{!r},{!r}"'.format(*drawing.positions[name]))
        rows.append(_identifier(name) + f" [{','.join(attributes)}]" * bool(attributes))
    for arrow, edges in (("->", drawing.directed), ("<->", drawing.bidirected)):
        rows += [f"{_identifier(first)} {arrow} {_identifier(second)}" for first, second in edges]
    return "dag {\n" + "".join(f"  {row}\n" for row in rows) + "}"


def _identifier(name: str) -> str:
    return name if re.fullmatch(r"(?!(sub)?graph$|node$)[\w.]+", name, re.ASCII) else f'"{name}"'
