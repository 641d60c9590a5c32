"""The displayed equations of a whole LaTeX file, as the derivation of a problem."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from lark import Token

from grammar.chains import Chain, define_parts, read_chain
from grammar.errors import InputError
from grammar.latex import DISPLAYS, translate
from grammar.macros import DEFINERS, EndlessMacro, Macros, Stream
from grammar.notation import Plain
from grammar.printer import Printer
from grammar.problem import Problem
from grammar.reader import reader_for
from grammar.rows import statements
from grammar.sections import without
from grammar.sharing import shared_parts
from grammar.tokens import Passage, clean, like, tokenize

_UNSET = re.compile(
    r"\\begin\{(verbatim\*?|Verbatim|lstlisting|minted|comment)\}(?s:.*?)(?:\\end\{\1\}|\Z)|\\iffalse\b(?s:.*?)(?:\\fi\b|\\else\b|\Z)"
    r"|\\verb\*?([^\w\s]).{0,200}?\2|\\end\{document\}(?s:.*)|(?P<escape>\\[\\%])|%.*"
)
_LANDMARK = re.compile(
    rf"\\begin\s*\{{(?P<environment>(?:{DISPLAYS.replace(' ', '|')})\*?)\}}|(?P<display>\\\[|\$\$)|\$(?:[^$\\\n]|\\.)++\$"
    rf"|(?P<definer>{'|'.join(map(re.escape, DEFINERS))})(?![A-Za-z])|(?P<input>\\(?:input|include|subfile)\b\s*\{{[^{{}}]*\}})"
    r"|\\[A-Za-z]+|\\."
)
_OWN = re.compile(r"^[ \t]*% docalc: (begin|end)[ \t]*$", re.MULTILINE)


class Skipped(NamedTuple):
    line: int
    why: str


def read_paper(problem: Problem, text: str, file: str | None = None) -> tuple[Problem, list[Skipped]]:
    """The problem with the paper's chains in place of its own, and each display that was not read."""
    try:
        reader, macros = reader_for(problem)
        skipped: list[Skipped] = []
        found: list[list[Token]] = []
        for display in _displays(_typeset(clean(text)), macros, skipped):
            try:
                tokens = translate(tokenize(display), macros, reader.nodes)
                new = statements(tokens, reader.is_name)
            except EndlessMacro:
                raise
            except InputError as error:
                skipped.append(Skipped(error.line, error.message))
                found.append([])
                continue
            if new and found and found[-1] and new[0][0].type == "EQUALS":
                found[-1] += new.pop(0)
            found += new
        others, errors, assumed = define_parts(reader, list(filter(None, found)))
        for attempt in range(2):
            chains, faults = [], list(errors)
            for statement in others:
                try:
                    chains.append(read_chain(reader, statement))
                except InputError as error:
                    faults.append(error)
            if attempt or not reader.symbols.clashed():
                break
            reader.symbols.forget_aliases()
    except InputError as error:
        error.file = error.file or file
        raise
    skipped += [Skipped(error.line, error.message) for error in faults]
    skipped += [Skipped(name.line or 1, f"it is taken as the definition of `{name}`") for name in assumed]
    skipped += [Skipped(chain[0].line, "it is not an equation") for chain in chains if len(chain) == 1]
    chains = [chain for chain in chains if len(chain) > 1]
    return replace(problem, text=_with_proof(problem, chains), chains=tuple(chains)), sorted(skipped)


def _blank(text: str) -> str:
    return re.sub(r"[^\n]+", lambda found: " " * len(found[0]), text)


def _typeset(text: str) -> str:
    """The text with what LaTeX would not set blanked out. Of docalc's own output only the marked parts remain."""
    pieces = _OWN.split(text)
    if "begin" in pieces[1::2]:
        kept = [
            piece if mark == "begin" else _blank(piece)
            for mark, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True)
        ]
        text = "".join(kept)
    return _UNSET.sub(lambda found: found["escape"] or _blank(found[0]), text)


def _displays(text: str, macros: Macros, skipped: list[Skipped]) -> Iterator[Passage]:
    """Each display in turn. The definitions between them are learnt on the way."""
    at, line, counted = 0, 1, 0
    shorthands: dict[str, str] = {}  # such as `\be` for `\begin{equation}`
    while found := _LANDMARK.search(text, at):
        start, at = found.span()
        opening = _LANDMARK.match(shorthands.get(found[0], "")) or found
        if opening.lastgroup is None:
            continue
        line, counted = line + text.count("\n", counted, start), start
        column = (
            start - text.rfind("\n", max(0, start - 1000), start)
            if start < 1000 or "\n" in text[start - 1000 : start]
            else 1
        )
        if opening["input"]:
            skipped.append(Skipped(line, f"`{opening[0][:80]}` is another file; check it by itself"))
        elif opening["definer"]:
            at = _definition_end(text, at)
            _learn(Passage(text[start:at], line, column), macros, shorthands)
        else:
            closing = f"\\end{{{opening['environment']}}}" if opening["environment"] else opening[0].replace("[", "]")
            closers = [closing, *(name for name, meaning in shorthands.items() if meaning == closing)]
            end = re.compile(
                "|".join(rf"(?<!\\){re.escape(word)}" + r"\b" * word[-1].isalpha() for word in closers)
            ).search(text, at)
            if end is None:
                raise InputError(f"`{found[0]}` is never closed; add the missing `{closing}`", line, column)
            at = end.end()
            yield Passage(text[start:at], line, column)


def _definition_end(text: str, at: int) -> int:
    """After the name of a macro, its options and its body."""
    head = re.compile(
        r"\*?\s*(?:\{\s*\\[A-Za-z@]+\s*\}|\\[A-Za-z@]+|\\.)(?:\s*(?:\[[^\]]{0,200}\]|#\d|=))*\s*(\\[A-Za-z@]+)?"
    )
    if (found := head.match(text, at)) is None or (found[1] and text[at - 3 : at] != "def"):
        return found.end() if found else at
    at = found.end()
    for _ in range(2 if text.endswith("Delimiter", 0, found.start()) else 1):
        depth = 0
        for brace in re.compile(r"\\.|[{}]").finditer(text, at):
            depth, at = depth + (brace[0] == "{") - (brace[0] == "}"), brace.end()
            if brace[0] == "}" and depth <= 0:
                break
    return at


def _learn(definition: Passage, macros: Macros, shorthands: dict[str, str]) -> None:
    """A definition that cannot be read is no fault until a display uses it, and that display is then listed."""
    tokens = tokenize(definition)
    try:
        Stream(tokens[1:], macros).define(like(tokens[0], "COMMAND"))
    except InputError:
        if name := next((token.value for token in tokens[1:] if token.type == "COMMAND"), None):
            macros.known.pop(name, None)
    if found := re.fullmatch(r"\\\w+\*?\{?(\\\w+)\}?\s*\{(\\(?:begin|end)\{[\w*]+\}|\\[\[\]])\}", definition.text):
        if len(shorthands) < 50:
            shorthands[found[1]] = found[2]


def _with_proof(problem: Problem, chains: list[Chain]) -> str:
    """The problem's text, with these chains as its `proof:`."""
    printer = Printer(Plain(problem), shared_parts([line.expr for chain in chains for line in chain]))
    printer.letter = "Paper" + printer.letter
    rows = [f"{head} := {body}" for head, body in printer.definitions()]
    for first, *steps in chains:
        rows.append(printer.show(first.expr))
        rows += [f"= {printer.show(step.expr)}" + f"  by {step.reason}" * bool(step.reason) for step in steps]
    return without(problem.text, "proof") + "proof:\n" + "".join(f"  {row}\n" for row in rows)
