"""Giving the text that describes genes and samples its types."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._labels import list_some, make_unique
from .tables.numbers import Notation
from .vocabulary import MISSING_ANNOTATION, MISSING_VALUE

_CODE = re.compile(r"[-+]?(?:0\d|\d{16})")  # which a number would not give back
_BOUND = re.compile(r"^(?:[<>]=?|[≤≥~])\s*")
_UNIT = re.compile(r"(?<=\d)\s*(?:%|[^\W\d]\D*)$")
_NOTATIONS = {mark: re.compile(Notation(mark, grouped=True).pattern, re.ASCII) for mark in ".,"}


class Quantities(NamedTuple):
    values: np.ndarray
    notes: list[str]


def annotation_frame(
    columns: Iterable[tuple[str, Sequence[str]]], index: pd.Index, *, missing: Iterable[str] = ()
) -> pd.DataFrame:
    """Build a table in which columns of nothing but numbers are numeric, and all others stay text."""
    absent = MISSING_ANNOTATION.union(missing)
    named = list(columns)
    frame = pd.DataFrame({k: _typed(cells, absent) for k, (_, cells) in enumerate(named)}, index=range(len(index)))
    return frame.set_axis(index).set_axis(make_unique(pd.Index([name for name, _ in named])), axis="columns")


def measurements(column: pd.Series) -> Quantities | None:
    """Read a column of text as numbers, if it is that but for bounds such as ``<5``, a unit, or the odd word."""
    cells = set(column.dropna()) - MISSING_VALUE
    bare = {cell: _BOUND.sub("", cell) for cell in cells}
    units = {found[0].strip() for text in bare.values() if (found := _UNIT.search(text))}
    if len(units) == 1 and 2 * len(cells) > column.count():  # a few levels, such as 24h and 48h, are groups
        bare = {cell: _UNIT.sub("", text) for cell, text in bare.items()}
    number = _numbers(set(bare.values()))
    bounds = sorted(cell for cell in cells if bare[cell] in number and _BOUND.match(cell))
    words = sorted(cell for cell in cells if bare[cell] not in number)
    is_mostly_plain = 2 * (len(bounds) + len(words)) < len(cells)
    if not is_mostly_plain or (words and (len(number) < 4 or column.isin(words).sum() > max(1, column.count() / 10))):
        return None
    notes = [f"In {column.name!r}, the bound stands in for {list_some(bounds)}."] if bounds else []
    notes += [f"In {column.name!r}, which holds numbers, {list_some(words)} became missing."] if words else []
    return Quantities(np.array([number.get(bare.get(cell, ""), np.nan) for cell in column]), notes)


def _typed(cells: Sequence[str], absent: frozenset[str]) -> pd.Series | np.ndarray:
    distinct = set(cells)
    present = distinct - absent
    if not all(map(_is_quantity, present)):
        return pd.Series([np.nan if cell in absent else cell for cell in cells])
    number = _numbers(present)
    values = np.array([number.get(cell, np.nan) for cell in cells])
    whole = present == distinct and all(cell.lstrip("-+").isdecimal() for cell in present)
    return values.astype(np.int64) if whole else values


def _is_quantity(cell: str) -> bool:
    return cell[-1:].isdecimal() and not _CODE.match(cell) and any(each.fullmatch(cell) for each in _NOTATIONS.values())


def _numbers(cells: set[str]) -> dict[str, float]:
    """Convert those that are numbers. The notation that fits the most decides what ``1,042`` is."""
    quantities = list(filter(_is_quantity, cells))
    fitting = {mark: list(filter(pattern.fullmatch, quantities)) for mark, pattern in _NOTATIONS.items()}
    marks = sorted(",.", key=lambda mark: len(fitting[mark]))
    return {
        cell: float(re.sub(f"[^-+eE0-9{mark}]", "", cell).replace(",", ".")) for mark in marks for cell in fitting[mark]
    }
