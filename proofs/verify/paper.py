"""The displayed equations of a whole LaTeX file, as one derivation."""

import re
from dataclasses import replace

from grammar.errors import InputError
from grammar.graph_files import read_file
from grammar.problem import Problem
from proofs.verify.findings import Review
from proofs.verify.review import review

_PROBABILITY = re.compile(r"(?:(?<![A-Za-z])[PpE]|Pr|prob)\}?[\s^*]*(?:\\(?:left|[bB]ig+l?)\s*)?[(\[_]|\\mid\b")


def review_paper(problem: Problem, path: str, *, repair: bool = True) -> Review:
    """A paper has displays about other things, which are only listed. Unreadable LaTeX beside a term may be a step."""
    from grammar.paper import read_paper

    text = read_file(path)
    problem, skipped = read_paper(problem, text, path)
    if not problem.chains:
        line, why = skipped[0] if skipped else (1, "it has no display, such as `align`, `equation` or `\\[ \\]`")
        raise InputError(f"no equation of the paper could be read: {why}", line, 1, path)
    lines = text.splitlines()
    unread = (n for n, why in skipped if "LaTeX command" in why and _PROBABILITY.search("".join(lines[n - 1 : n])))
    found = review(replace(problem, files=(*problem.files, path)), repair=repair)
    return found._replace(skipped=tuple(skipped), unread=tuple(unread))
