"""The displayed equations of a whole LaTeX file, as one derivation."""

import re
from collections import Counter
from dataclasses import replace
from difflib import get_close_matches

from grammar.errors import InputError
from grammar.graph_files import read_file
from grammar.problem import Problem
from proofs.verify.findings import Review
from proofs.verify.review import review

_PROBABILITY = re.compile(r"(?:(?<![A-Za-z])[PpE]|Pr|prob)\}?[\s^*]*(?:\\(?:left|[bB]ig+l?)\s*)?[(\[_]|\\mid\b")
_GUESS = re.compile(r"no node `(.*)`; did you mean `(.*)`\?")


def _unguessed(why: str) -> str:
    """A paper has other symbols than the diagram's, so only a near name is a likely slip."""
    found = _GUESS.fullmatch(why)
    if found and not get_close_matches(found[1].lower(), [found[2].lower()]):
        return f"the diagram has no node `{found[1]}`"
    return why


def review_paper(problem: Problem, path: str, *, repair: bool = True) -> Review:
    """A paper has displays about other things, which are only listed. Unreadable LaTeX beside a term may be a step."""
    from grammar.paper import read_paper

    text = read_file(path)
    model, (problem, listed) = problem, read_paper(problem, text, path)
    skipped = [(line, _unguessed(why)) for line, why in listed]
    if not problem.chains:
        causes = Counter(why for _, why in skipped)
        none = (1, "it has no display, such as `align`, `equation` or `\\[ \\]`")
        line, why = max(skipped, key=lambda entry: causes[entry[1]], default=none)
        raise InputError(f"no equation of the paper could be read: {why}", line, 1, path)
    lines = text.splitlines()
    unread = [n for n, why in skipped if "LaTeX command" in why and _PROBABILITY.search("".join(lines[n - 1 : n]))]
    found = review(replace(problem, files=(*problem.files, path)), repair=repair)
    if any("independence" in why for _, why in skipped):
        from proofs.verify.independences import remarks

        for span, remark in remarks(model, text):
            skipped = [(line, remark if line in span and "independence" in why else why) for line, why in skipped]
    return found._replace(skipped=tuple(skipped), unread=tuple(unread))
