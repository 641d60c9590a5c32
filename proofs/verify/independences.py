"""The independences that a paper displays. They may be its assumptions, so they are remarked on, and are no steps."""

from collections.abc import Iterator
from dataclasses import replace

from grammar.displays import Skipped, displays
from grammar.errors import InputError
from grammar.latex import translate
from grammar.problem import Problem
from grammar.questions import read_query
from grammar.reader import reader_for
from grammar.tokens import clean, tokenize
from proofs.budget import remaining, time_limit
from proofs.document import Independence
from proofs.prove import settle
from proofs.verify.saved import in_words

MOST, SECONDS = 50, 1.0
_LAYOUT = ("BEGIN", "END", "NEWLINE", "GAP", "AMPERSAND")
_SAYS = {"proved": "the diagram implies it", "refuted": "the diagram does not imply it"}


def remarks(problem: Problem, text: str) -> Iterator[tuple[range, str]]:
    """The lines of each display that is one independence and nothing else, and whether the diagram implies it."""
    reader, macros = reader_for(problem)
    tried = 0
    for display in displays(clean(text), macros):
        if isinstance(display, Skipped) or tried == MOST:
            continue
        try:
            tokens = [t for t in translate(tokenize(display), macros, reader.nodes) if t.type not in _LAYOUT]
            if sum(token.type == "INDEPENDENT" for token in tokens) != 1:
                continue
            last = tokens.pop()
            if word := last.rstrip(".,;"):  # the sentence's full stop is read as part of a name
                tokens.append(last.update(value=word))
            query = read_query(reader, tokens)
        except InputError:
            continue
        if query.independence:
            tried += 1
            with time_limit(min(SECONDS, remaining() / 3)):
                says = _SAYS.get(settle(replace(problem, query=query)).verdict)
            if says:
                lines = range(display.line, display.line + display.text.count("\n") + 1)
                yield lines, in_words(problem, [Independence(*query.independence), f" is not a step; {says}"])
