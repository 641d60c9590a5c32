"""Symbols as they are written (`x`, `x'`, `x_0`) to de Bruijn indices."""

from collections.abc import Iterable, Mapping
from itertools import count

from grammar.events import Symbol


class Symbols:
    """The sums that are open, and the index of each free symbol. A label is what follows the name: `''` or `_0`."""

    def __init__(self, aliases: Mapping[Symbol, str]) -> None:
        self.bound: dict[int, list[str]] = {}  # for each variable the labels of its sums, innermost last
        self.aliases = {(variable, label): index for (variable, index), label in aliases.items()}
        self.primed: set[Symbol] = set()
        self.aliased: set[tuple[int, str]] = set()

    def index(self, variable: int, label: str) -> int:
        bound = self.bound.get(variable, ())
        if label in bound:
            return bound[::-1].index(label)
        if not label:
            return len(bound)
        if not label.strip("'"):
            self.primed.add((variable, len(label)))
            return len(bound) + len(label)
        self.aliased.add((variable, label))
        if (variable, label) not in self.aliases:
            taken = {index for (other, _), index in self.aliases.items() if other == variable}
            self.aliases[variable, label] = next(
                index for index in count(1) if index not in taken and (variable, index) not in self.primed
            )
        return len(bound) + self.aliases[variable, label]

    def open(self, symbols: Iterable[tuple[int, str]]) -> None:
        for variable, label in symbols:
            self.bound.setdefault(variable, []).append(label)

    def close(self, symbols: Iterable[tuple[int, str]]) -> None:
        for variable, _ in symbols:
            self.bound[variable].pop()

    def settle(self) -> bool:
        """Forget each alias whose index a later prime turned out to need. If any was, the text must be read again."""
        clashes = [key for key in self.aliased if (key[0], self.aliases[key]) in self.primed]
        for key in clashes:
            del self.aliases[key]
        self.aliased.clear()
        return bool(clashes)

    def labels(self) -> dict[Symbol, str]:
        return {(variable, index): label for (variable, label), index in self.aliases.items()}
