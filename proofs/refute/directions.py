"""Two models `t + d` and `t - d`, where the data do not see the direction `d` and the query does.

Data are linear in each table, so the two models differ on them by exactly `2 J d` if `d` lies in one table or in
two: the square term cancels. Directions are sought in floats, and then solved for in integers.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from math import ceil, floor, gcd

import numpy as np

from calculus.models.evaluate import Evaluator
from calculus.models.factor import Array, aligned
from calculus.models.model import Model, Table
from proofs.budget import checkpoint
from proofs.refute.reshape import with_tables
from proofs.refute.slopes import Block, Slopes, moves, table_at
from proofs.refute.start import Start

NOISE = 1e-11  # a singular value below this is zero
SIGNAL = 1e-6  # a slope of the query above this is not
WIDEST = 160  # columns in the tables that are solved for


class Linearised:
    """The derivatives of the data and of the query at a start."""

    def __init__(self, start: Start, seed: int) -> None:
        self.start, self.slopes = start, Slopes(start.model, start.blocks)
        rng = np.random.default_rng(seed)
        if start.reversed_edges:
            model, chart = start.chart()
            self.gradient = Slopes(model, start.blocks).gradient(start.query, rng) @ chart
        else:
            self.gradient = self.slopes.gradient(start.query, rng)
        size = np.linalg.norm(self.gradient)
        self.moves = bool(size > 1e-12)
        self.gradient /= size if self.moves else 1
        self._jacobians: dict[bool, Array] = {}

    def jacobian(self, strict: bool) -> Array:
        if strict not in self._jacobians:
            rows = np.vstack([np.zeros(self.slopes.width), *(self.slopes.rows(t, strict) for t in self.start.data)])
            self._jacobians[strict] = np.linalg.qr(rows, mode="r") if len(rows) > self.slopes.width else rows
        return self._jacobians[strict]

    def loose(self, columns: Sequence[int] | None = None, strict: bool = False) -> bool:
        """The rank test: can these columns move the query and, to first order, not the data?"""
        chosen = slice(None) if columns is None else columns
        gradient = self.gradient[chosen]
        if not self.moves or np.linalg.norm(gradient) < SIGNAL:
            return False
        checkpoint()
        try:
            _, values, seen = np.linalg.svd(self.jacobian(strict)[:, chosen], full_matrices=False)
        except np.linalg.LinAlgError:  # LAPACK's iteration fails on a few matrices; the next start will differ
            return False
        seen = seen[values > NOISE]
        return bool(np.linalg.norm(gradient - seen.T @ (seen @ gradient)) > SIGNAL)

    def pairs(self) -> Iterator[tuple[Model, Model]]:
        """Models that agree on the data in floats, those that differ in the fewest cells first."""
        spans = self.slopes.columns
        ratios = any(term.given for term in self.start.data)
        for count, strict in ((1, False), (2, ratios), (2, False))[: 2 + ratios]:
            for blocks in sorted(combinations(spans, count), key=lambda some: sum(len(spans[b]) for b in some)):
                columns = [column for block in blocks for column in spans[block]]
                if len(columns) <= WIDEST and self.loose(columns, strict):
                    for direction in _sparse(self.jacobian(strict)[:, columns], self.gradient[columns])[:3]:
                        if count == 2 and ratios and not strict and not self._keeps_data(blocks, direction):
                            continue
                        if models := self._exact(blocks, np.flatnonzero(direction), strict):
                            yield models
                            break

    def _keeps_data(self, blocks: Sequence[Block], direction: Array) -> bool:
        """A ratio is not linear in two tables, but it is often kept all the same."""
        model, spans = self.start.model, Slopes(self.start.model, blocks).columns
        direction = direction / (30 * abs(direction).max())
        values = []
        for step in (direction, -direction):
            tables = {b: table_at(model, b).floats for b in blocks}
            moved = {b: Table(own + moves(own.shape) @ step[spans[b]]) for b, own in tables.items()}
            values.append(Evaluator(with_tables(model, moved), exact=False))
        gaps = (np.subtract(*aligned([value(term) for value in values])[1]) for term in self.start.data)
        return all(np.abs(gap).max() < 1e-12 for gap in gaps)

    def _exact(self, blocks: Sequence[Block], support: Array, strict: bool) -> tuple[Model, Model] | None:
        slopes = Slopes(self.start.model, blocks, integers=True)
        rows = np.vstack([np.zeros(slopes.width, object), *(slopes.rows(term, strict) for term in self.start.data)])
        if (solution := _null_vector(rows[:, support])) is None:
            return None
        direction = np.zeros(slopes.width, object)
        direction[support] = solution
        tables = {block: table_at(self.start.model, block) for block in blocks}
        changes = {b: moves(t.weights.shape).astype(object) @ direction[slopes.columns[b]] for b, t in tables.items()}
        # The longest step that is a whole number or a unit fraction, and leaves every cell positive.
        room = min(
            Fraction(int(weight), abs(change))
            for block, table in tables.items()
            for weight, change in zip(table.weights.flat, changes[block].flat, strict=True)
            if change
        )
        step, parts = (ceil(room) - 1, 1) if room > 1 else (1, floor(1 / room) + 1)
        first, second = (
            self.start.restored(
                {
                    b: Table(t.weights.astype(object) * parts + by * changes[b], t.scale * parts)
                    for b, t in tables.items()
                }
            )
            for by in (step, -step)
        )
        return first, second


def _sparse(jacobian: Array, gradient: Array) -> list[Array]:
    """The basic solutions of `J d = 0` that move the query, sparsest first."""
    pivots: list[int] = []
    basis = np.zeros((len(jacobian), 0))
    found = []
    for column, own in enumerate(jacobian.T):
        rest = own - basis @ (basis.T @ own)
        rest -= basis @ (basis.T @ rest)
        if (size := np.linalg.norm(rest)) > 10 * NOISE:
            pivots.append(column)
            basis = np.column_stack([basis, rest / size])
            continue
        direction = np.zeros(len(gradient))
        direction[column] = 1
        direction[pivots] = -np.linalg.solve(basis.T @ jacobian[:, pivots], basis.T @ own)
        direction[abs(direction) < 1e-8 * abs(direction).max()] = 0
        if abs(direction @ gradient) > SIGNAL * np.linalg.norm(direction) / 10:
            found.append(direction)
    return sorted(found, key=np.count_nonzero)


def _null_vector(rows: Array) -> Array | None:
    """Coprime integers `d`, not all zero, with `rows @ d = 0`."""
    basis = list(np.eye(rows.shape[1], dtype=np.int64).astype(object))
    for row in dict.fromkeys(map(tuple, rows)):
        values = [vector @ np.array(row, object) for vector in basis] if any(row) else []
        if (place := next((i for i, value in enumerate(values) if value), None)) is not None:
            checkpoint()
            pivot, size = basis.pop(place), values.pop(place)
            basis = [vector * size - pivot * value for vector, value in zip(basis, values, strict=True)]
            basis = [vector // gcd(*vector) for vector in basis]
    return basis[0] if basis else None
