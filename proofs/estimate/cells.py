"""What the text of a column means: gaps, numbers, yes and no, labels, counts and weights."""

import re
from collections.abc import Callable, Collection, Iterable
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np

from calculus.models.factor import Array
from grammar.errors import InputError
from proofs.estimate.sheet import Column, tidy

GAPS = ("m", "NA", ".", "?", "N/A", "#N/A", "<NA>", "NaN", "null")
"""These mean "missing" in any letter case, as does an empty cell."""

MOST_NUMBERS, MOST_LABELS, MOST_FRACTIONS = 100, 1000, 20
"""Distinct values in a column: of whole numbers, of text, and of numbers that are not all whole."""

_TRUTH = {"yes": "1", "no": "0", "true": "1", "false": "0", "y": "1", "n": "0"}
_NUMBER = re.compile(r"[-+]?([0-9]{1,40}\.?[0-9]{0,40}|\.[0-9]{1,40})([eE][-+]?[0-9]{1,2})?")
_RANGE = re.compile(r"([<>≤≥]=? ?)?[0-9.,]+ ?(\+|(-|–|to) ?[0-9.,]+|or (more|less))?")
_STRAY = re.compile(r"#.*[!?]|(grand |sub)?total:?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")

Fault: TypeAlias = Callable[[str, Array], InputError]
"""The error for a message, at the first of the rows that a mask marks."""


def as_number(text: str, decimal_comma: bool = False) -> str | None:
    """The one spelling of a number: `1` for `1.0`, `+1` and `01`."""
    text = (text.replace(",", ".") if decimal_comma else text).replace("−", "-")
    return format(Decimal(text).normalize() + 0, "f") if _NUMBER.fullmatch(text) else None


def quoted(labels: Iterable[str], most: int = 6) -> str:
    labels = list(labels)
    return ", ".join(f"`{label[:40]}`" for label in labels[:most]) + ", …" * (len(labels) > most)


def key_of(label: str, decimal_comma: bool = False) -> str:
    """What two spellings of a value have in common. Case counts only in two letters, such as the genotype `Aa`."""
    return as_number(label, decimal_comma) or (label if len(label) == 2 and label.lower() != "no" else label.lower())


class Values(NamedTuple):
    """A column's values by key, each with its first spelling. `codes` count through them, and -1 is a gap."""

    spellings: dict[str, str]
    codes: Array


def gaps_of(column: Column, markers: Collection[str] | None) -> Array:
    """Which labels are gaps. By default `m` is one, unless it stands beside `f` or `w`, or `s` and `l`."""
    labels = [tidy(label).lower() for label in column.labels]
    meant = {"", *(tidy(marker).lower() for marker in (GAPS if markers is None else markers))}
    if markers is None and ({"f", "w"} & set(labels) or {"s", "l"} <= set(labels)):
        meant.discard("m")
    numbers = {as_number(marker) for marker in meant} - {None}
    return np.array([label in meant or bool(numbers and as_number(label) in numbers) for label in labels], bool)


def read_values(column: Column, gaps: Array, decimal_comma: bool, fault: Fault) -> Values:
    if len(column.labels) > 10 * MOST_LABELS:
        raise _continuous(len(column.labels), fault, column.codes >= 0)
    labels = [tidy(label) for label in column.labels]
    keys = [None if gap else key_of(label, decimal_comma) for label, gap in zip(labels, gaps, strict=True)]
    if all(key in _TRUTH or key in ("0", "1", None) for key in keys):
        keys = [_TRUTH.get(key, key) if key else None for key in keys]
    spellings: dict[str, str] = {}
    for key, label in zip(keys, labels, strict=True):
        if key is not None:
            spellings.setdefault(key, as_number(label, decimal_comma) or label)
    place = {key: code for code, key in enumerate(spellings)}
    codes = np.array([-1 if key is None else place[key] for key in keys], np.int16)[column.codes]
    return Values(spellings, codes)


def _continuous(distinct: int, fault: Fault, rows: Array) -> InputError:
    advice = "docalc needs discrete variables, so group the values into a few classes"
    return fault(f"the column looks continuous, with {distinct:,} different values; {advice}", rows)


def require_discrete(values: Values, literals: Collection[str], fault: Fault, *, tallied: bool) -> None:
    """`literals` are the keys that the problem names. Where rows are `tallied`, values need not repeat."""
    spellings, codes = values
    keys = list(spellings)
    numbers = [key for key in keys if as_number(key)]
    broken = [code for code, key in enumerate(keys) if "." in key and as_number(key)]
    seldom_repeated = not tallied and 2 * len(keys) > np.count_nonzero(codes >= 0)
    if broken and (len(keys) > MOST_FRACTIONS or (len(keys) > 4 and seldom_repeated)):
        raise _continuous(len(keys), fault, codes == broken[0])
    if len(keys) > (MOST_NUMBERS if numbers else MOST_LABELS) or (len(numbers) > MOST_FRACTIONS and seldom_repeated):
        raise _continuous(len(keys), fault, codes == len(keys) - 1)
    for code, key in enumerate(keys):
        if key not in literals and _STRAY.fullmatch(key):
            advice = "a row of totals and a spreadsheet's errors must be removed"
            raise fault(f"{quoted([spellings[key]])} is no value; {advice}", codes == code)
        if numbers and key not in literals and not as_number(key) and not _RANGE.fullmatch(key):
            advice = "if it marks a gap, name it with --gap; if it is a value, use labels for all values"
            raise fault(f"{quoted([spellings[key]])} stands among numbers; {advice}", codes == code)


def truth_key(literal: str, keys: Collection[str]) -> str:
    """The key of a value that the problem names."""
    key = key_of(literal)
    return _TRUTH[key] if key in _TRUTH and set(keys) <= {"0", "1"} else key


def sort_key(key: str) -> tuple[bool, Fraction, str]:
    return not as_number(key), Fraction(as_number(key) or 0), key


def read_amounts(column: Column, whole: bool, decimal_comma: bool, fault: Fault) -> Array:
    """Counts, which are `whole`, or weights."""
    kind = "count" if whole else "weight"
    amounts = np.empty(len(column.labels))
    for code, label in enumerate(column.labels):
        text = label.strip() if label.isascii() else tidy(label)
        if (grouped := _THOUSANDS.fullmatch(text)) and (whole or (grouped[1] == "," and not decimal_comma)):
            advice = "write it without a thousands separator or needless decimals"
            raise fault(f"the {kind} `{text}` is ambiguous; {advice}", column.codes == code)
        text = text.replace(",", ".") if decimal_comma else text
        amounts[code] = float(text) if _NUMBER.fullmatch(text) else -1
        if not 0 <= amounts[code] <= 1e15 or (whole and amounts[code] % 1):
            advice = "a whole number, 0 or more; see --weight and --unweighted" if whole else "a number, 0 or more"
            raise fault(
                f"{quoted([text]) if text else 'an empty cell'} is no {kind}: that is {advice}", column.codes == code
            )
    return amounts[column.codes]
