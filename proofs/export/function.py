"""Formulas as plain functions over probability tables. The formula is evaluated as it stands; no code is made."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Mapping, Sequence
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np

from calculus.models.evaluate import Evaluator
from calculus.models.factor import Array, Factor, indexed, require_size
from calculus.models.model import Model, Node
from grammar.events import Events, Symbol, list_symbols
from grammar.masks import bits, mask_of
from grammar.notation import Plain
from grammar.printer import Printer, query_symbols
from grammar.problem import Problem
from grammar.syntax import Expr, Numeric, Prob, Sum
from grammar.walk import parts, terms
from proofs.export.tables import Cells, Needed, needed_tables, read_table, spelling


class _FromTables(Evaluator):
    """The evaluator of models, with its terms read from tables."""

    def __init__(self, problem: Problem, needed: Sequence[Needed], tables: Sequence[Cells]) -> None:
        labels: dict[int, dict[str, int]] = defaultdict(dict)
        for variable in bits(problem.graph.binary):
            labels[variable] = {"0": 0, "1": 1}
        for table, cells in zip(needed, tables, strict=True):
            for key in cells:
                for variable, value in zip(table.variables, key, strict=True):
                    if value is not None:
                        labels[variable].setdefault(value, len(labels[variable]))
        names = problem.graph.names
        blank = tuple(Node(len(labels[variable]), (), Fraction(0)) for variable in range(len(names)))
        exact = all(isinstance(cell, Rational) for cells in tables for cell in cells.values())
        super().__init__(Model(names, blank, labels=labels), exact=exact)
        self.labels = labels
        self.homes = {term: (t, cells) for t, cells in zip(needed, tables, strict=True) for term in t.terms}

    def level(self, variable: int, value: str) -> int:
        if value not in self.labels[variable]:
            known = ", ".join(self.labels[variable]) or "none"
            raise ValueError(f"no table has {self.model.names[variable]}={value}; the values are: {known}")
        return self.labels[variable][value]

    def _slot(self, variable: int, value: int | str | None) -> tuple[int, int] | int:
        assert value is not None
        return self.level(variable, value) if isinstance(value, str) else (variable, value)

    def _mass(self, table: Needed, cells: Cells, events: Events) -> Factor:
        atoms = [atom for atom in events if atom.variable in table.variables]
        places, shape = [table.variables.index(a.variable) for a in atoms], self.model.shape(a.variable for a in atoms)
        require_size(shape)
        mass = self._array(np.full(shape, Fraction(0)))
        for key, cell in cells.items():
            if all(key[place] is not None for place in places):
                mass[tuple(self.labels[table.variables[place]][str(key[place])] for place in places)] += cell
        return indexed(mass, [self._slot(atom.variable, atom.value) for atom in atoms])

    def _numbers(self, variable: int) -> Array:
        try:
            return self._array([Fraction(value) for value in self.labels[variable]])
        except ValueError:
            raise ValueError(f"the formula takes a mean of {self.model.names[variable]}, which is no number") from None

    def _value(self, expr: Expr) -> Generator[Expr, Factor, Factor]:
        if isinstance(expr, Numeric):
            return indexed(self._numbers(expr.variable), [self._slot(expr.variable, expr.value)])
        if not isinstance(expr, Prob):
            return (yield from super()._value(expr))
        table, cells = self.homes[expr]
        joint = self._mass(table, cells, expr.outcome | expr.given | expr.do)
        condition = self._mass(table, cells, expr.given | expr.do)
        if table.partial and expr.given.variables == table.term.given.variables:
            condition = Factor(condition.axes, self._array(np.full(condition.cells.shape, Fraction(1))))
        return self._divide(joint, condition)


class TableFunction:
    """A formula as a function: `f(table, ..., x=1, y=0)`.

    `tables` names the tables that it takes, in order, and `symbols` the values. A table is a mapping from tuples of
    values to probabilities, or an array, with its variables in the order of its name; or a pandas Series whose index
    names them. Fractions give a Fraction, floats a float, and a value that is undefined is NaN.
    """

    def __init__(self, problem: Problem, expr: Expr) -> None:
        self._problem, self._expr, self._plain = problem, expr, Plain(problem)
        self._needed = needed_tables(problem, expr, Printer(self._plain))
        self._asked = list_symbols(query_symbols(problem))
        self._symbols = sorted({*self._asked, *list_symbols(expr.free)})
        self.tables = tuple(table.name for table in self._needed)
        self.symbols = tuple(sorted(map(self._spelt, self._symbols)))
        summed = mask_of(v for part in parts(expr) if isinstance(part, Sum) for v in bits(part.bound))
        seen = mask_of(v for term in terms(expr) for v in bits(term.variables)) | problem.graph.binary
        if unseen := problem.graph.named(summed & ~seen):
            raise ValueError(f"the formula sums over {unseen[0]}, whose values no table gives")

    def _spelt(self, symbol: Symbol) -> str:
        return self._plain.small_name(symbol[0]) + self._problem.aliases.get(symbol, "'" * symbol[1])

    def _chosen(self, values: Mapping[str, object]) -> dict[Symbol, str]:
        known = {self._problem.graph.names[v] + "'" * index: (v, index) for v, index in self._symbols}
        known |= {self._spelt(symbol): symbol for symbol in self._symbols}
        if unknown := [name for name in values if name not in known]:
            raise TypeError(f"the formula has no symbol {unknown[0]!r}; it has: {', '.join(self.symbols) or 'none'}")
        chosen = {known[name]: spelling(value) for name, value in values.items()}
        used = list_symbols(self._expr.free)
        if missing := [self._spelt(symbol) for symbol in self._asked if symbol in used and symbol not in chosen]:
            raise TypeError(f"give a value of {', '.join(missing)}")
        return chosen

    def __call__(self, /, *tables: Any, **values: object) -> Fraction | float:
        """A symbol on which the value does not depend, such as the napkin's `z`, may be left out."""
        if len(tables) != len(self._needed):
            raise TypeError(f"the formula takes {len(self._needed)} table(s): {'; '.join(self.tables)}")
        chosen = self._chosen(values)
        read = [read_table(self._problem, needed, table) for needed, table in zip(self._needed, tables, strict=True)]
        evaluator = _FromTables(self._problem, self._needed, read)
        axes, cells = evaluator(self._expr)
        at = (evaluator.level(axis[0], chosen[axis]) if axis in chosen else slice(None) for axis in axes)
        found = np.asarray(cells[tuple(at)]).ravel().tolist()
        result: Fraction | float = next((cell for cell in found if cell == cell), found[0])
        return result

    def __repr__(self) -> str:
        return f"<function of {'; '.join(self.tables) or 'no table'} at {', '.join(self.symbols) or 'no symbol'}>"
