"""The displayed equations of a whole LaTeX file, as the derivation of a problem."""

from __future__ import annotations

from dataclasses import replace

from lark import Token

from grammar import limits
from grammar.chains import Chain, define_parts, read_chain
from grammar.displays import Skipped, displays
from grammar.errors import InputError, PastLimit
from grammar.expressions import ExpressionReader
from grammar.latex import translate
from grammar.macros import Macros
from grammar.notation import Plain
from grammar.printer import Printer, plain
from grammar.problem import Problem
from grammar.reader import reader_for
from grammar.rows import statements
from grammar.sections import without
from grammar.sharing import shared_parts
from grammar.tokens import clean, tokenize

__all__ = ["Skipped", "read_paper"]


def read_paper(problem: Problem, text: str, file: str | None = None) -> tuple[Problem, list[Skipped]]:
    """The problem with the paper's chains in place of its own, and each equation that was not read, with the reason."""
    reader, macros = reader_for(problem)
    try:
        found, skipped = _statements(clean(text), reader, macros)
        others, faults, assumed = define_parts(reader, found)
        chains, unread = _chains(reader, others)
        if reader.symbols.clashed():
            reader.symbols.forget_aliases()
            chains, unread = _chains(reader, others)
    except InputError as error:
        error.file = file
        raise
    skipped += [Skipped(error.line, error.message) for error in faults + unread]
    skipped += [Skipped(name.line or 1, f"it is taken as the definition of `{name}`") for name in assumed]
    skipped += [Skipped(chain[0].line, "it is not an equation") for chain in chains if len(chain) == 1]
    chains = [chain for chain in chains if len(chain) > 1]
    files = problem.files + ((file,) if file else ())
    return replace(problem, text=_with_proof(problem, chains), chains=tuple(chains), files=files), sorted(skipped)


def _statements(text: str, reader: ExpressionReader, macros: Macros) -> tuple[list[list[Token]], list[Skipped]]:
    found: list[list[Token]] = [[]]
    skipped, size = [], 0
    for display in displays(text, macros):
        if isinstance(display, Skipped):
            skipped.append(display)
            continue
        try:
            tokens = tokenize(display)
            if (size := size + len(tokens)) > limits.TOKENS:
                raise PastLimit(f"the displays are longer than the limit of {limits.TOKENS:,} tokens", display.line)
            new = statements(translate(tokens, macros, reader.nodes), reader.is_name)
        except PastLimit:
            raise
        except InputError as error:
            skipped.append(Skipped(error.line, error.message))
            found.append([])
            continue
        if not new:
            skipped.append(Skipped(display.line, "it is not an equation"))
        elif found[-1] and new[0][0].type == "EQUALS":  # it goes on from the display before
            found[-1] += new.pop(0)
        found += new
    return list(filter(None, found)), skipped


def _chains(reader: ExpressionReader, found: list[list[Token]]) -> tuple[list[Chain], list[InputError]]:
    chains, faults = [], []
    for statement in found:
        try:
            chains.append(read_chain(reader, statement))
        except PastLimit:
            raise
        except InputError as error:
            faults.append(error.with_traceback(None))
    return chains, faults


def _with_proof(problem: Problem, chains: list[Chain]) -> str:
    """The problem's text, with these chains as its `proof:`."""
    text = without(problem.text, "proof")
    if problem.aliases and problem.query:  # spell `x_0` as the chains do
        sides = (plain(problem, side) for side in (problem.query.left, problem.query.right) if side)
        text = without(text, "query") + f"query: {' = '.join(sides)}\n"
    printer = Printer(Plain(problem), shared_parts([line.expr for chain in chains for line in chain]))
    printer.letter = "Paper" + printer.letter
    rows = [f"{head} := {body}" for head, body in printer.definitions()]
    for first, *steps in chains:
        rows.append(printer.show(first.expr))
        rows += [f"= {printer.show(step.expr)}" + f"  by {step.reason}" * bool(step.reason) for step in steps]
    return text + "proof:\n" + "".join(f"  {row}\n" for row in rows)
