"""Finding the column of ids."""

from functools import cached_property

import pandas as pd

from ..._spelling import NAME, spell
from ..tables.rows import is_number
from ..tables.table import Table
from ..vocabulary import NOT_FINITE, annotation_names, name_key, names_ids, names_samples, series_of
from .measurements import RELATED

_ROWS_TO_SAMPLE = 200
_COLUMNS_AT_EACH_END = 12
_ROWS_PER_ROW_KEPT = 10
_FIRST_ROW_NUMBERS = {"id": [0], **{name: [0, 1] for name in ("", "x", "unnamed0", "index", "row", "no")}}
"""By heading. Probes are often numbered from 1, so such ids are real."""


class _FirstColumn:
    """What the first column's heading and cells suggest."""

    def __init__(self, table: Table) -> None:
        self._table = table
        cells, heading = _top(table, 0), table.header[0]
        starts = _FIRST_ROW_NUMBERS.get(name_key(heading), ())
        self.is_named = names_ids(heading) or (table.has_header and not heading)
        self.is_text = _is_text(cells)
        self.is_counter = any(cells == [str(start + i) for i in range(len(cells))] for start in starts)
        self.may_be_row_numbers = not self.is_counter and self.is_named and 1 in starts and _are_kept_row_numbers(table)

    def plainly_holds_ids(self) -> bool:
        heading = self._table.header[0]
        is_label = self.is_named or (self.is_text and not annotation_names([heading], transposed=False))
        if not is_label or self.is_counter or self.may_be_row_numbers:
            return False
        return (self.is_named and not names_samples(heading)) or not self._table.repeats_itself(0)

    @cached_property
    def holds_codes(self) -> bool:
        return not self.is_counter and not self.is_text and _are_codes(_top(self._table, 0), _top(self._table, 1))


def find_ids(table: Table) -> tuple[int | None, list[str]]:
    """Take the first column, unless it holds row numbers, classes or values."""
    first, heading = _FirstColumn(table), table.header[0]
    if first.plainly_holds_ids():
        return 0, []
    if better := _likelier_ids(table, first):
        note = f"The ids were taken from {table.name(better[0])!r}; {spell('id_column', NAME)} names another column."
        return better[0], [note]
    if first.is_named or first.is_counter or first.is_text:
        return 0, []
    if first.holds_codes and (not heading or series_of(heading) not in map(series_of, table.header[1:])):
        return 0, [f"The whole numbers in {table.name(0)!r} were taken as ids."]
    return None, [f"No column holds ids, so the rows were numbered from 1; {spell('id_column', NAME)} names one."]


def _likelier_ids(table: Table, first: _FirstColumn) -> list[int]:
    """Return the columns of text that are named as ids, or else have distinct cells, or else go with a long table."""
    others = range(1, len(table.header))
    near_ends = sorted({*others[:_COLUMNS_AT_EACH_END], *others[-_COLUMNS_AT_EACH_END:]})
    texts = [j for j in near_ends if _is_text(_top(table, j))]
    of_samples = [j for j in [0, *texts] if names_samples(table.header[j]) and table.repeats_itself(j)]
    texts = [j for j in texts if j not in of_samples]
    named = [j for j in texts if names_ids(table.header[j])]
    if named or first.may_be_row_numbers:
        return named
    if not first.holds_codes and (distinct := [j for j in texts if _has_distinct_words(table, j)]):
        return distinct
    return texts if of_samples and (first.is_counter or 0 in of_samples) else []


def _top(table: Table, j: int) -> list[str]:
    return list(table.column(j)[:_ROWS_TO_SAMPLE].to_pylist())


def _has_distinct_words(table: Table, j: int) -> bool:
    return table.count_distinct(j) > max(1, 0.9 * len(table)) and " " not in "".join(_top(table, j))


def _are_kept_row_numbers(table: Table) -> bool:
    """A data frame that was filtered or sorted keeps its row numbers. Entrez ids lie much further apart."""
    if not table.row(0)[0].isdecimal():
        return False
    return all(cell.isdecimal() and int(cell) <= _ROWS_PER_ROW_KEPT * len(table) for cell in table.text(0))


def _is_text(cells: list[str]) -> bool:
    present = [cell for cell in cells if cell not in NOT_FINITE]
    return 2 * sum(map(is_number, present)) <= len(present) and (bool(present) or "NA" in cells)


def _are_codes(cells: list[str], neighbours: list[str]) -> bool:
    """Whether these are distinct whole numbers that, unlike a sample's, do not rise and fall with their neighbours."""
    present = [cell for cell in cells if cell not in NOT_FINITE]
    pair = pd.DataFrame({0: cells, 1: neighbours}).apply(pd.to_numeric, errors="coerce")
    is_sample = pair.corr("spearman", min_periods=10).to_numpy()[0, 1] > RELATED and not pair[0].is_monotonic_increasing
    return all(map(str.isalnum, present)) and len(set(present)) > 0.9 * len(present) and not is_sample
