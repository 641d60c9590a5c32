"""The displayed mathematics of a LaTeX file, and the macros that are defined on the way to it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from grammar.errors import InputError
from grammar.latex import DISPLAYS
from grammar.macros import DEFINERS, Macros, Stream
from grammar.tokens import Passage, blank, tokenize

_UNSET = re.compile(
    r"\\begin\{(verbatim\*?|Verbatim|lstlisting|minted|comment)\}(?s:.*?)(?:\\end\{\1\}|\Z)"
    r"|(?<!\\let)\\iffalse\b(?s:.*?)(?:\\fi\b|\\else\b|\Z)|\\verb\*?([^\w\s]).{0,200}?\2|\\end\{document\}(?s:.*)"
    r"|(?P<kept>\\[\\%]|% ?docalc: ?skip\b)|%.*"
)
_LANDMARK = re.compile(
    rf"\\begin\s*\{{(?P<environment>(?:{DISPLAYS.replace(' ', '|')})\*?)\}}|(?P<display>\\\[|\$\$)|(?P<skip>%)"
    rf"|(?P<definer>{'|'.join(map(re.escape, DEFINERS))})(?![A-Za-z])"
    r"|(?P<input>\\(?:input|include|subfile)\b\s*+\{[^{}]{0,200}\})"
    r"|\$(?:[^$\\\n]|\\.|\n(?![ \t]*+\n))++\$|\\[A-Za-z]+|\\."
)
_NAME = r"\\[A-Za-z@]++|\\."
_HEAD = re.compile(rf"\*?\s*+(?:\{{\s*(?:{_NAME})\s*\}}|{_NAME})(?:\s*+(?:\[[^\]]{{0,200}}\]|#\d|=))*+\s*+({_NAME})?")
_BRACE = re.compile(r"\\.|[{}]")
_SHORTHAND = re.compile(r"\\\w+\*?\{?(\\\w+)\}?\s*\{(\\(?:begin|end)\{[\w*]+\}|\\[\[\]])\}")


class Skipped(NamedTuple):
    line: int
    why: str


def displays(text: str, macros: Macros) -> Iterator[Passage | Skipped]:
    """Each display in turn, but for one after the comment `% docalc: skip`."""
    text = _UNSET.sub(lambda found: found["kept"] or blank(found[0]), text)
    at, counted, skip = 0, 0, False
    line, column = 1, 1
    shorthands: dict[str, str] = {}  # such as `\be` for `\begin{equation}`
    while found := _LANDMARK.search(text, at):
        start, at = found.span()
        opening = _LANDMARK.match(shorthands.get(found[0], "")) or found
        if opening.lastgroup is None:
            continue
        (line, column), counted = Passage(text[counted:start], line, column).place(start - counted), start
        if opening["input"]:
            yield Skipped(line, f"`{opening[0]}` is another file; check it by itself")
        elif opening["definer"]:
            if not (at := _definition_end(text, at, 2 if found[0].endswith("Delimiter") else 1)):
                raise InputError(f"the `{{` of this `{found[0]}` is never closed; add the missing `}}`", line, column)
            _learn(Passage(text[start:at], line, column), macros, shorthands)
        elif not opening["skip"]:
            closing = f"\\end{{{opening['environment']}}}" if opening["environment"] else opening[0].replace("[", "]")
            closers = [re.escape(name) + r"\b" for name, meaning in shorthands.items() if meaning == closing]
            end = re.compile("|".join([re.escape(closing).replace(r"\{", r"\s*\{"), *closers])).search(text, at)
            if end is None:
                raise InputError(f"`{found[0]}` is never closed; add the missing `{closing}`", line, column)
            at = end.end()
            if not skip:
                yield Passage(text[start:at], line, column)
        skip = bool(opening["skip"])


def _definition_end(text: str, at: int, groups: int) -> int:
    """The place after the name of a macro, its options and its body; 0 if that is never closed."""
    if (head := _HEAD.match(text, at)) is None or head[1]:
        return head.end() if head else at
    if text[at - 4 : at] == "\\let":
        return head.end() + 1
    depth = 0
    for brace in _BRACE.finditer(text, head.end()):
        depth += (brace[0] == "{") - (brace[0] == "}")
        groups -= brace[0] == "}" and depth <= 0
        if not groups:
            return brace.end()
    return 0


def _learn(definition: Passage, macros: Macros, shorthands: dict[str, str]) -> None:
    """A definition that cannot be read is no fault until a display uses it, and that display is then listed."""
    definer, *tokens = tokenize(definition)
    try:
        Stream(tokens, macros).define(definer)
    except InputError:
        macros.known.pop(next((token.value for token in tokens if token.type == "COMMAND"), ""), None)
    if (found := _SHORTHAND.fullmatch(definition.text)) and len(shorthands) < 50:
        shorthands[found[1]] = found[2]
