"""Finding the column of ids."""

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


def find_ids(table: Table) -> tuple[int | None, list[str]]:
    """Take the first column, unless it holds row numbers, classes or values."""

    def top(j: int) -> list[str]:
        return list(table.column(j)[:_ROWS_TO_SAMPLE].to_pylist())

    first, corner = top(0), table.header[0]
    is_named = names_ids(corner) or (table.has_header and not corner)
    starts = _FIRST_ROW_NUMBERS.get(name_key(corner), ())
    is_counter = any(first == [str(start + i) for i in range(len(first))] for start in starts)
    is_label = is_named or (_is_text(first) and not annotation_names([corner], transposed=False))
    could_be_counter = is_counter or (is_named and 1 in starts and _are_kept_row_numbers(table))
    if is_label and not could_be_counter and not ((not is_named or names_samples(corner)) and table.repeats_itself(0)):
        return 0, []

    others = range(1, len(table.header))
    texts = [j for j in sorted({*others[:_COLUMNS_AT_EACH_END], *others[-_COLUMNS_AT_EACH_END:]}) if _is_text(top(j))]
    samples = [
        j for j in [0, *texts] if names_samples(table.header[j]) and table.repeats_itself(j)
    ]  # as in a long table
    texts = [j for j in texts if j not in samples]
    are_codes = not is_counter and not _is_text(first) and _are_codes(first, top(1))
    named = [j for j in texts if names_ids(table.header[j])]
    distinct = [j for j in texts if table.count_distinct(j) > max(1, 0.9 * len(table)) and " " not in "".join(top(j))]
    if could_be_counter and not is_counter and not named:
        return 0, []
    if (
        better := named
        or ([] if are_codes else distinct)
        or (texts if samples and (is_counter or 0 in samples) else [])
    ):
        note = f"The ids were taken from {table.name(better[0])!r}; {spell('id_column', NAME)} names another column."
        return better[0], [note]
    if is_named or is_counter or _is_text(first):
        return 0, []
    if are_codes and (not corner or series_of(corner) not in map(series_of, table.header[1:])):
        return 0, [f"The whole numbers in {table.name(0)!r} were taken as ids."]
    return None, [f"No column holds ids, so the rows were numbered from 1; {spell('id_column', NAME)} names one."]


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
