"""The numbers in the columns that may be samples."""

import re
from typing import NamedTuple

import numpy as np

from ..._labels import list_some
from ..._spelling import NAME, Verbatim, spell
from ..dataset import counted
from ..options import ReadOptions
from ..tables.numbers import parse_numbers
from ..tables.rows import is_number
from ..tables.table import Table
from ..vocabulary import DATE_PATTERN
from .description import Layout, Samples


class Values(NamedTuple):
    cells: np.ndarray
    """Columns x rows."""
    samples: Samples
    unused: list[int]
    """The columns that are neither samples nor annotations."""


def numeric_columns(table: Table, columns: Samples, layout: Layout, options: ReadOptions, notes: list[str]) -> Values:
    """Parse the columns, and leave out those of text or with nothing in them. A word among numbers is an error."""
    are_all_values = bool(layout.blocks or options.value_columns) and "*" not in options.value_columns
    numbers = parse_numbers(table, list(columns), options, sorted(set(columns).union(*layout.blocks.values())))
    position = {j: k for k, j in enumerate(columns)}
    for j, rows in numbers.words.items():
        cells = table.text(j)
        if are_all_values or not _is_text_with_stray_numbers([cells[i] for i in rows], numbers.values[position[j]]):
            remedy = (
                f"pass {spell('missing', Verbatim('WORD'))} if it means missing, "
                f"or {spell('annotation_columns', NAME)} if the column is no sample"
            )
            if re.match(DATE_PATTERN, cells[rows[0]]):
                remedy = (
                    "if a spreadsheet shows a number as this date, clear the cell's format, which restores the number"
                )
            word = f"{table.place(rows[0], j)} holds {cells[rows[0]][:60]!r}"
            raise ValueError(f"{word}, which is not a number; correct it, or {remedy}")
    start_empty = [j for j in columns if np.isnan(numbers.values[position[j], 0]) and j not in numbers.words]
    if empty := [] if are_all_values else table.blank_columns(start_empty):
        notes.append(f"Left out {counted(len(empty), 'empty column')}: {list_some(map(table.name, empty))}.")
    dropped = {*numbers.words, *empty}
    if not (kept := {j: name for j, name in columns.items() if j not in dropped}):
        raise ValueError(
            f"no column holds expression values; the columns are {list_some(map(table.name, range(len(table.header))))}"
            f", and {spell('value_columns', Verbatim('NAMES'))} names those to read"
        )
    if nameless := [j for j, name in kept.items() if not name]:
        raise ValueError(f"{table.name(nameless[0])} has values but no name; give it one in the header")
    if numbers.notation.decimal == ",":
        notes.append("Commas were read as decimal marks.")
    elif numbers.notation.grouped:
        notes.append("Commas were read as marks between thousands.")
    return Values(numbers.values[[position[j] for j in kept]] if dropped else numbers.values, kept, empty)


def _is_text_with_stray_numbers(words: list[str], values: np.ndarray) -> bool:
    """Whether a column is text in which a few cells look like numbers, and not the reverse."""
    distinct, present = set(words), values[~np.isnan(values)]
    if 2 * sum(is_number(word.strip("%$()<> ").rstrip("-")) for word in distinct) > len(distinct):
        return False
    return not present.size or (len(words) > present.size and len(distinct) > np.unique(present).size)
