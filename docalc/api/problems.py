"""The ways in which a problem reaches the API and the commands."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, TypeAlias

from docalc.api.examples import PREFIX, example
from grammar.errors import InputError
from grammar.problem import Problem
from grammar.reader import load_problem, read_problem

if TYPE_CHECKING:
    import networkx

Source: TypeAlias = "str | os.PathLike[str] | networkx.DiGraph[Any] | Problem"
"""A problem's text, `example:NAME`, a `pathlib.Path`, or a NetworkX graph."""


def open_problem(file: str, query: str | None = None) -> Problem:
    """A file as it is named on the command line."""
    if file.startswith(PREFIX):
        return read_problem(example(file.removeprefix(PREFIX)), file, query)
    return load_problem(file, query)


def as_problem(source: Source, query: str | None = None, **sections: str) -> Problem:
    """`query` supplies or replaces the problem's own. Other keywords add sections, as in `given="P(X, Y)"`."""
    if isinstance(source, os.PathLike):
        source = load_problem(os.fspath(source), query)
    elif isinstance(source, str) and source.startswith(PREFIX):
        source = open_problem(source, query)
    elif isinstance(source, Problem) and query:
        source = source.text
    if isinstance(source, Problem) and not sections:
        return source
    if not isinstance(source, str | Problem):
        from grammar.graph_files import graph_text

        source = graph_text(source)
    text = source.text if isinstance(source, Problem) else source
    return read_problem(text + "".join(f"\n{name}: {body}" for name, body in sections.items()), None, query)


def with_query(problem: Problem) -> Problem:
    if problem.query is None:
        raise InputError("no `query:` section; add one, such as `query: P(y | do(x))`, or give --query")
    return problem
