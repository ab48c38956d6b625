"""From cells of text to numbers, however the file writes them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._spelling import spell
from ..options import ReadOptions
from ..vocabulary import MISSING_VALUE
from ..workers import slices
from .table import Table

_COLUMNS_TO_SAMPLE = 24
_ROWS_TO_SAMPLE = 1500
_GAPS = "[ '\u00a0\u2009\u202f\u2019]"
_ZERO, _NINE = b"09"
_OTHER_MARK = {".": ",", ",": "."}


@dataclass(frozen=True)
class Notation:
    decimal: str = "."
    grouped: bool = False
    """Whether the other of point and comma stands between thousands."""

    @property
    def pattern(self) -> str:
        between = f"(?:{_GAPS}|[{_OTHER_MARK[self.decimal]}])" if self.grouped else _GAPS
        whole, mark = rf"(?:\d+|[1-9]\d{{0,2}}(?:{between}\d{{3}})+)", f"[{self.decimal}]"
        return rf"^[-+]?(?:(?:{whole}(?:{mark}\d*)?|{mark}\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity|nan))$"


@dataclass(frozen=True)
class Numbers:
    values: np.ndarray
    """Columns x rows, with NaN for missing values and for words."""
    words: dict[int, np.ndarray]
    """For each column that has cells which are neither numbers nor missing, the rows of those."""
    notation: Notation


def parse_numbers(table: Table, columns: Sequence[int], options: ReadOptions, witnesses: Sequence[int]) -> Numbers:
    """`witnesses` are the columns that show how the file writes numbers."""
    notation = Notation(options.decimal, grouped=True) if options.decimal else _find_notation(table, witnesses)
    missing = pa.array(MISSING_VALUE.union(options.missing), pa.string())
    values = np.empty((len(columns), len(table)))

    def parse(piece: slice) -> dict[int, np.ndarray]:
        return _parse_columns(table, columns[piece], values[piece], notation, missing)

    words: dict[int, np.ndarray] = {}
    for found in options.workers.map("Parsing numbers", parse, slices(*values.shape)):
        words |= found
    for spelling in options.missing:
        with suppress(ValueError):
            values[values == float(spelling)] = np.nan
    return Numbers(values, words, notation)


def _parse_columns(
    table: Table, columns: Sequence[int], out: np.ndarray, notation: Notation, missing: pa.Array
) -> dict[int, np.ndarray]:
    stored = [table.cells.column(j) for j in columns]
    if any(column.type != stored[0].type for column in stored):
        parts = [_parse_columns(table, [j], out[k : k + 1], notation, missing) for k, j in enumerate(columns)]
        return {j: rows for part in parts for j, rows in part.items()}
    cells = pa.chunked_array([chunk for column in stored for chunk in column.chunks], stored[0].type)
    if not pa.types.is_string(cells.type):
        out[:] = cells.cast(pa.float64(), safe=False).to_numpy().reshape(out.shape)
        return {}
    values, is_word = _parse_text(pa.concat_arrays(cells.chunks), notation, missing)
    out[:] = values.to_numpy(zero_copy_only=False).reshape(out.shape)
    if is_word is None:
        return {}
    return {j: np.flatnonzero(row) for j, row in zip(columns, is_word.reshape(out.shape), strict=True) if row.any()}


def _parse_text(cells: pa.Array, notation: Notation, missing: pa.Array) -> tuple[pa.Array, np.ndarray | None]:
    """Return the numbers, and a mask of the words if there may be any."""
    if notation == Notation():
        with suppress(pa.ArrowInvalid):
            return _parse_plain(cells, missing), None
    cells = pc.utf8_trim_whitespace(cells)
    cells = pc.replace_substring(_without(cells, pc.is_in(cells, missing)), "\N{MINUS SIGN}", "-")
    is_word = pc.invert(pc.match_substring_regex(cells, notation.pattern)).fill_null(False)
    cells = pc.replace_substring(_without(cells, is_word), _OTHER_MARK[notation.decimal], "")
    cells = pc.replace_substring(cells, ",", ".")
    if pc.any(pc.match_substring_regex(cells, _GAPS)).as_py():
        cells = pc.replace_substring_regex(cells, _GAPS, "")
    return cells.cast(pa.float64()), np.asarray(is_word)


def _parse_plain(cells: pa.Array, missing: pa.Array) -> pa.Array:
    """Convert cells that are all bare numbers or missing, or raise ArrowInvalid."""
    offsets = np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1)
    data = np.frombuffer(cells.buffers()[2], np.uint8, offsets[-1])
    if not data.size:
        return pa.nulls(len(cells), pa.float64())
    only_digits = data.min() >= _ZERO and data.max() <= _NINE
    # Looking a cell up costs as much as converting it, so look up just those that do not end in a digit.
    absent = offsets[1:] == offsets[:-1]
    if not only_digits:
        odd = np.flatnonzero(data.take(offsets[1:] - 1) - np.uint8(_ZERO) > 9)
        absent[odd] |= np.asarray(pc.is_in(cells.take(odd), missing))
    present = _without(cells, pa.array(absent)) if absent.any() else cells
    present[:100].cast(pa.float64())  # a cast is slow to fail on many cells, so try a few first
    return present.cast(pa.int64() if only_digits else pa.float64())


def _without(cells: pa.Array, unwanted: pa.Array) -> pa.Array:
    """Make cells null, without copying their text."""
    if not unwanted.true_count:
        return cells
    valid = pc.and_not(cells.is_valid(), unwanted)
    return pa.Array.from_buffers(pa.string(), len(cells), [valid.buffers()[1], *cells.buffers()[1:]])


def _find_notation(table: Table, columns: Sequence[int]) -> Notation:
    """Let the cells that only one notation explains decide, and ask if there are none and it matters."""
    columns = [j for j in columns[:: 1 + len(columns) // _COLUMNS_TO_SAMPLE] if table.cells.field(j).type == "string"]
    rows = np.arange(0, len(table), 1 + len(table) // _ROWS_TO_SAMPLE)
    chunks = [chunk for j in columns for chunk in table.cells.column(j).take(rows).chunks]
    sample = pc.utf8_trim_whitespace(pa.chunked_array(chunks, pa.string()))
    if not _matches(sample, "[.,]").any():
        return Notation()
    with_point, with_comma = (_matches(sample, Notation(mark, grouped=True).pattern) for mark in ".,")
    if (with_point == with_comma).all() and (doubtful := np.flatnonzero(_doubtful(sample, table.delimiter))).size:
        column, row = divmod(int(doubtful[0]), len(rows))
        raise ValueError(
            f"{table.place(rows[row], columns[column])} holds {sample[doubtful[0]].as_py()!r}, whose mark could set "
            f"off decimals or thousands; name the decimal mark with {spell('decimal', '.')} or {spell('decimal', ',')}"
        )
    decimal, fitting = (",", with_comma) if with_comma.sum() > with_point.sum() else (".", with_point)
    return Notation(decimal, grouped=bool((fitting & ~_matches(sample, Notation(decimal).pattern)).any()))


def _doubtful(sample: pa.ChunkedArray, delimiter: str | None) -> np.ndarray:
    """Mask the cells like ``1,234`` and ``1.234`` that nothing in the file explains."""
    commas, points = (_matches(sample, rf"^-?[1-9]\d?\d?[{mark}]\d{{3}}$") for mark in ",.")
    # A point is a decimal mark, unless the file is European or the other values look like counts below a thousand.
    like_counts = points.sum() > 2 and _matches(sample, r"^\d\d\d?$").any() and not _matches(sample, r"^\d{4}").any()
    suspect_points = delimiter == ";" or (delimiter == "\t" and like_counts)
    return np.asarray((commas & (delimiter != ",")) | (points & suspect_points))


def _matches(cells: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(cells, pattern), dtype=bool)
