"""Text to problems and expressions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from grammar.chains import items, read_chains
from grammar.drawing import read_edges
from grammar.errors import InputError
from grammar.expressions import ExpressionReader
from grammar.problem import Problem
from grammar.questions import default_data, read_given, read_query
from grammar.sections import cut
from grammar.settings import read_settings
from grammar.syntax import Expr
from grammar.tokens import Passage, clean, tokenize


def load_problem(path: str | Path) -> Problem:
    return read_problem(Path(path).read_text(encoding="utf-8-sig"), str(path))


def read_problem(text: str, file: str | None = None) -> Problem:
    try:
        sections = cut(clean(text))
        if "graph" not in sections.named:
            raise InputError("no `graph:` section")
        problem = read_settings(read_edges(sections.named["graph"].body), sections)
        reader = ExpressionReader(problem)
        tokens = {k: tokenize(s.body) for k, s in sections.named.items() if k in ("where", "given", "query", "proof")}
        for line in items(tokens.get("where", []), "SEMICOLON"):
            reader.define(line)
        chains = read_chains(reader, tokens.get("proof", []))
        reader.strict = True
        sources, experiments = (
            read_given(reader, items(tokens["given"], "SEMICOLON", "COMMA"))
            if "given" in tokens
            else default_data(problem)
        )
        query = read_query(reader, items(tokens["query"], "SEMICOLON")[0]) if "query" in tokens else None
        return replace(problem, text=text, query=query, sources=sources, experiments=experiments, chains=chains)
    except InputError as error:
        error.file = error.file or file
        raise


def read_expression(problem: Problem, text: str, where: Sequence[str] = ()) -> Expr:
    reader = ExpressionReader(problem)
    for line in where:
        reader.define(tokenize(Passage(clean(line))))
    return reader.read(tokenize(Passage(clean(text))))
