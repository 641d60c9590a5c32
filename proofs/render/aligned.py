"""Chains as the rows of an `align` environment, which LaTeX and Markdown share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate

from proofs import document as doc
from proofs.render.boxes import Box, Row, Words
from proofs.render.breaking import broken
from proofs.render.options import Options
from proofs.render.tex import RELATIONS, Tex
from proofs.render.typeset import MARKS, Chain, Line, Remark
from proofs.render.writer import Writer

# Widths, in half ems.
_RELATION, _QUAD, _GUTTER, _NUMBER = 3.3, 2.0, 3.0, 7.0


def _remark(remark: Remark, lead: str = "") -> Box:
    name, guard = remark
    names = name.items if isinstance(name, Row) else [name] if name else []
    between = [Words(": ")] if name and guard else []
    return Row(*[Words(lead)] * bool(lead), *names, *between, *([guard] if guard else []))


def _apart(remark: Remark) -> list[Box]:
    """A reason on one row, and its guard on the next."""
    return [*([remark.name] if remark.name else []), *([Row(Words("since "), remark.guard)] if remark.guard else [])]


class AlignedWriter(Writer):
    def __init__(self, document: doc.Document, options: Options, spell: Tex, width: float) -> None:
        super().__init__(document, options)
        self.spell, self.width = spell, options.width or width

    def _rows(self, box: Box, lead: str, used: float) -> list[str]:
        """The first row starts with `lead`, which takes up `used`."""
        lines = broken(box, self.width - used, self.spell.width, max(0, 2 * _QUAD - used))
        first, *rest = (self.spell(line).strip() for line in lines)
        return [f"{lead} {first}", *(rf"&\qquad {line}" for line in rest)]

    def _fits(self, chain: Chain, besides: float = 0) -> bool:
        """Is there room to set the start of the chain to the left of its lines?"""
        widest = max((self.spell.width(line.box) for line in chain.lines), default=0)
        return self.spell.width(chain.start) + _RELATION + widest + besides <= self.width

    def one_line(self, chain: Chain) -> str | None:
        if (
            sum(self.spell.width(line.box) + _RELATION for line in chain.lines) + self.spell.width(chain.start)
            > self.width
        ):
            return None
        return self.spell(chain.start) + "".join(
            f" {RELATIONS[line.relation]} {self.spell(line.box)}" for line in chain.lines
        )

    def plain_rows(self, chains: Sequence[Chain]) -> list[str]:
        """Chains that have no reasons."""
        heads = max(self.spell.width(chain.start) for chain in chains)
        beside = all(chain.lines and self._fits(chain, heads - self.spell.width(chain.start)) for chain in chains)
        rows: list[str] = []
        for chain in chains:
            lines = [
                row for line in chain.lines for row in self._rows(line.box, f"&{RELATIONS[line.relation]}", _RELATION)
            ]
            rows += (
                [f"{self.spell(chain.start)} {lines[0]}", *lines[1:]]
                if beside
                else self._rows(chain.start, "&", 0) + lines
            )
        return rows

    def segments(self, chain: Chain) -> Iterator[tuple[list[str], doc.Text]]:
        """The rows of a chain, cut after each line that has a note.

        Reasons stand beside their lines if all fit there, if need be with each guard under its name, and else below.
        """
        width, numbered = self.spell.width, any(line.number for line in chain.lines)
        used = _RELATION + _NUMBER * numbered
        room = self.width - used - _GUTTER - max((width(line.box) for line in chain.lines), default=0)
        whole = [[_remark(remark) for remark in self._remarks(line)] for line in chain.lines]
        apart = [[box for remark in self._remarks(line) for box in _apart(remark)] for line in chain.lines]
        beside = next((form for form in (whole, apart) if all(width(box) <= room for row in form for box in row)), None)
        widest = max((width(box) for row in beside or () for box in row), default=0)
        heading = not numbered and bool(beside) and self._fits(chain, widest + _GUTTER)
        rows = [] if heading else self._rows(chain.start, "&", _NUMBER * numbered)
        for at, line in enumerate(chain.lines):
            left = self.spell(chain.start) + " " if heading and not at else ""
            left += rf"\text{{({line.number})}}\quad " if line.number else ""
            rows += self._rows(line.box, f"{left}&{RELATIONS[line.relation]}", used)
            if beside:
                cells = [self.spell(box) for box in beside[at]]
                rows[-1] += "".join(f" && {cell}" for cell in cells[:1])
                rows += (f"& && {cell}" for cell in cells[1:])
            else:
                rows += self._below(line, self.width - _NUMBER * numbered - 3 * _QUAD)
            if note := line.full_note():
                yield rows, note
                rows = []
        if rows:
            yield rows, ()

    def _remarks(self, line: Line) -> Sequence[Remark]:
        """Every row of reasons starts with words, by which `verify` tells it from a row of the formula."""
        if not line.mark:
            return list(accumulate(line.remarks, lambda above, this: Remark(this.name or above.name, this.guard)))
        reasons = [box for name, _ in line.remarks if name for box in (name, Words(" "))]
        return [Remark(Row(*reasons, Words(f"({MARKS[line.mark]})")))]

    def _below(self, line: Line, room: float) -> Iterator[str]:
        for remark in self._remarks(line):
            lead = "by " * bool(line.remarks)
            first, *rest = broken(_remark(remark, lead), room, self.spell.width, _QUAD + 3)
            yield rf"&\qquad\quad {self.spell(first).strip()}"
            for text in (self.spell(line).strip() for line in rest):
                yield r"&\qquad\qquad " + (text if text.startswith(r"\text{") else rf"\text{{\dots}} {text}")
