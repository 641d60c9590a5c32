"""A report with no format: every command writes one, and every format is written from one."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from calculus.diagram import Path, Separation
from grammar.problem import Graph, Problem
from grammar.syntax import Expr
from proofs.derivation import Derivation


class Strong(NamedTuple):
    text: str


class Code(NamedTuple):
    """A command, or text from the user's file."""

    text: str


class Nodes(NamedTuple):
    variables: int


Inline: TypeAlias = str | Strong | Code | Nodes | Expr | Separation | Path
"""A string is always text, never markup. A Separation shows as a guard with its mutilated graph."""

Text: TypeAlias = Sequence[Inline]


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: Text


class Bullets(NamedTuple):
    items: Sequence[Text]


class Display(NamedTuple):
    """Expressions on a line of their own, joined by a relation: "=", "≠" or "≤"."""

    sides: Sequence[Expr]
    relation: str = "="


class Table(NamedTuple):
    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    caption: Text = ()


class Figure(NamedTuple):
    """The problem's diagram or a subgraph with the same numbering, mutilated by `guard`, with parts stressed."""

    graph: Graph | None = None
    shown: int = -1
    stressed: int = 0
    guard: Separation | None = None
    path: Path | None = None
    caption: Text = ()


Block: TypeAlias = Heading | Paragraph | Bullets | Display | Derivation | Table | Figure


class Document(NamedTuple):
    problem: Problem
    blocks: Sequence[Block]
    title: str = ""
