"""The one table reader: from delimited text to a header and columns of cells that are still text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ..._labels import list_some
from ..formulas import unguard
from ..limits import require_columns
from ..options import ReadOptions
from ..text import line_at
from ..workers import slices
from .delimiter import find_delimiter
from .header import find_header
from .rows import Row, split_rows

_CHARACTERS_PER_PIECE = 2**23
_LEAST_LINES_PER_PIECE = 128
_CHARACTERS_TO_SAMPLE = 2**18
_LINES_TO_SAMPLE = 5
_ROWS_TO_SAMPLE = 20
_MOST_CELLS_PER_CHARACTER = 16
_MOST_COLUMNS_FOR_ARROW = 10_000  # its CSV reader spends 10 kB on each
_QUOTED_ID = re.compile(r'^"([^"\t,; |]*)"(?!")')
_QUOTED_BY_R = re.compile(r"""(?<![^\t,; |\n])"(?:\\"|[^"\n])*"(?![^\t,; |\n])""")


@dataclass(frozen=True)
class Source:
    """Delimited text, and what it takes to point at a place in it."""

    text: str
    first_line: int = 1
    delimiter: str | None = None
    """Given for a worksheet, and otherwise found in the text."""

    def between(self, opening: str, closing: str) -> "Source":
        """Return the lines between those that hold two markers."""
        begin, end = self.text.find(opening), self.text.rfind(closing)
        if not 0 <= begin < end:
            raise ValueError(f"the line {opening if begin < 0 else closing} is missing, so the file is incomplete")
        begin, end = self.text.find("\n", begin) + 1, self.text.rfind("\n", 0, end) + 1
        return replace(self, text=self.text[begin:end], first_line=line_at(self.text, begin))


@dataclass(frozen=True)
class Table:
    header: list[str]
    cells: pa.Table
    """An Arrow table. Its columns are text, unless the file stores numbers as such."""
    lines: np.ndarray
    """Where each row stands in the file."""
    n_fields: np.ndarray
    """How many cells each row had before it was padded."""
    has_header: bool = True
    delimiter: str | None = None
    """None unless the file is text."""
    notes: list[str] = field(default_factory=list)
    origins: Sequence[int] = ()
    """Where each column stands in the file, if some were left out."""

    def __len__(self) -> int:
        return len(self.lines)

    def column(self, j: int) -> pa.ChunkedArray:
        """Return a column as stripped Arrow text."""
        return pc.utf8_trim_whitespace(self.cells.column(j).cast(pa.string()).fill_null(""))

    def text(self, j: int) -> list[str]:
        column = self.column(j)
        cells: list[str] = column.to_pylist()
        return list(map(unguard, cells)) if self.delimiter and pc.any(pc.starts_with(column, "'")).as_py() else cells

    def codes(self, j: int) -> np.ndarray:
        """Number the distinct cells of a column."""
        return np.asarray(self.column(j).combine_chunks().dictionary_encode().indices)

    def count_distinct(self, j: int) -> int:
        return int(pc.count_distinct(self.cells.column(j)).as_py())

    def repeats_itself(self, j: int) -> bool:
        """Whether a column has each of its cells twice or more, on average."""
        column = self.cells.column(j)
        first = column[:_ROWS_TO_SAMPLE].unique()  # far quicker to look for than all cells are to count
        return bool(pc.sum(pc.is_in(column, first)).as_py() > len(first)) and 2 * self.count_distinct(j) <= len(self)

    def row(self, i: int) -> list[str]:
        cells = ["" if (cell := column[i].as_py()) is None else str(cell).strip() for column in self.cells.columns]
        return list(map(unguard, cells)) if self.delimiter else cells

    def named(self, patterns: Iterable[str]) -> list[int]:
        """Return the columns with the given names, in which ``*`` and ``?`` are wildcards."""
        chosen: set[int] = set()
        for pattern in patterns:
            names = [self.name(j) for j in range(len(self.header))]
            exact = pattern in names
            found = {j for j, name in enumerate(names) if (name == pattern if exact else fnmatchcase(name, pattern))}
            if not found:
                raise ValueError(f"there is no column {pattern!r}; the columns are {list_some(names, 12)}")
            chosen |= found
        return sorted(chosen)

    def name(self, j: int) -> str:
        return self.header[j] or self.column_label(j)

    def column_label(self, j: int) -> str:
        return f"column {(self.origins[j] if self.origins else j) + 1}"

    def place(self, i: int, j: int) -> str:
        return f"line {self.lines[i]}, {self.column_label(j)}" + (f" ({self.header[j]!r})" if self.header[j] else "")

    def rows(self, wanted: slice) -> "Table":
        if wanted.indices(len(self)) == (0, len(self), 1):
            return self
        return replace(self, cells=self.cells[wanted], lines=self.lines[wanted], n_fields=self.n_fields[wanted])

    def without_rows(self, unwanted: np.ndarray) -> "Table":
        if not unwanted.any():
            return self
        keep = ~unwanted
        return replace(self, cells=self.cells.filter(keep), lines=self.lines[keep], n_fields=self.n_fields[keep])

    def select(self, columns: Sequence[int]) -> "Table":
        return replace(
            self,
            header=[self.header[j] for j in columns],
            cells=self.cells.select(columns),
            n_fields=np.searchsorted(columns, self.n_fields),
            origins=columns,
        )

    def is_blank(self, j: int) -> np.ndarray:
        return self.holds(j, [""])

    def holds(self, j: int, texts: Iterable[str]) -> np.ndarray:
        return np.asarray(pc.is_in(self.column(j), pa.array(texts, pa.string())), dtype=bool)

    def matches(self, j: int, pattern: str) -> np.ndarray:
        return np.asarray(pc.match_substring_regex(self.column(j), pattern), dtype=bool)

    def blank_columns(self, columns: Sequence[int]) -> list[int]:
        return [
            j for j, is_blank in zip(columns, _hold(self.cells.select(columns), [""], axis=1), strict=True) if is_blank
        ]

    def hold_only(self, texts: Iterable[str], columns: Sequence[int], *, among: np.ndarray) -> np.ndarray:
        """Narrow a mask of rows to those that have one of the texts in each of the columns."""
        narrowed = among.copy()
        if among.any() and columns:
            narrowed[among] = _hold(self.cells.select(columns).filter(among), texts, axis=0)
        return narrowed

    def has_only_first_cell(self, *, among: np.ndarray) -> np.ndarray:
        return self.hold_only([""], range(1, len(self.header)), among=among)


def _hold(cells: pa.Table, texts: Iterable[str], *, axis: int) -> np.ndarray:
    """Whether each row (axis 0) or column (axis 1) has nothing but these texts."""
    wanted, found = pa.array(texts, pa.string()), np.ones(cells.shape[::-1], dtype=bool)
    for piece in slices(*found.shape):
        columns = (cells.column(j) for j in range(*piece.indices(len(found))))
        as_text = (column if column.type == pa.string() else column.cast(pa.string()) for column in columns)
        flat = pa.concat_arrays([pa.array([], pa.string()), *(chunk for column in as_text for chunk in column.chunks)])
        is_wanted = pc.is_in(pc.utf8_trim_whitespace(flat.fill_null("")), wanted)
        found[piece] = np.asarray(is_wanted, dtype=bool).reshape(found[piece].shape)
    return np.asarray(found.all(axis=axis))


class _Piece(NamedTuple):
    begin: int
    end: int
    first_line: int
    n_lines: int


def parse_table(source: Source, options: ReadOptions) -> Table:
    """Split text into cells, leaving out titles, comments, and rows and columns that are wholly empty."""
    text = source.text
    if "\\" in text and not source.delimiter:
        text = _QUOTED_BY_R.sub(lambda cell: cell[0][:-1].replace('\\"', '""') + '"', text)
    opening = _opening(text)
    delimiter = source.delimiter or find_delimiter(opening)
    header = find_header(opening, delimiter, source.first_line, options.header)
    require_columns(len(header.names))
    begin = 0
    for _ in range(header.body_line - source.first_line):
        begin = text.find("\n", begin) + 1 or len(text)
    schema = pa.schema([(str(j), pa.string()) for j in range(len(header.names))])
    pieces = _cut(text, begin, header.body_line)
    parts = list(options.workers.map("Reading", partial(_split_piece, text, delimiter, schema), pieces))
    cells, lines, n_fields = zip(*parts or [_split_irregular("", delimiter, schema, 0)], strict=True)
    table = Table(
        header=header.names if source.delimiter else list(map(unguard, header.names)),
        cells=pa.concat_tables(cells),
        lines=np.concatenate(lines),
        n_fields=np.concatenate(n_fields),
        has_header=header.is_given,
        delimiter=None if source.delimiter else delimiter,
        notes=header.notes,
    )
    return _without_padding(table)


def _opening(text: str) -> str:
    """Return whole lines from the start, and a few of them however long they are."""
    end = _CHARACTERS_TO_SAMPLE
    for _ in range(1 + _LINES_TO_SAMPLE):
        end = text.find("\n", end) + 1 or len(text)
    require_columns(max(map(max(text[:end].split("\n"), key=len).count, "\t,;| ")))
    return text[:end]


def _cut(text: str, begin: int, line: int) -> list[_Piece]:
    """Cut at line ends that are not inside quotes."""
    size = max(_CHARACTERS_PER_PIECE, _LEAST_LINES_PER_PIECE * (text.find("\n", begin) - begin))
    pieces = []
    while begin < len(text):
        end = text.find("\n", begin + size) + 1 or len(text)
        if text.find('"', begin, end) >= 0 and text.count('"', begin, end) % 2:
            closing = text.find('"', end, end + size)
            end = end if closing < 0 else text.find("\n", closing) + 1 or len(text)
        pieces.append(_Piece(begin, end, line, text.count("\n", begin, end - 1) + 1))
        begin, line = end, line + pieces[-1].n_lines
    return pieces


def _split_piece(
    text: str, delimiter: str, schema: pa.Schema, piece: _Piece
) -> tuple[pa.Table, np.ndarray, np.ndarray]:
    part = text[piece.begin : piece.end]
    cells = _split_regular(part, delimiter, schema)
    if cells is None or len(cells) != piece.n_lines:
        return _split_irregular(part, delimiter, schema, piece.first_line)
    return cells, piece.first_line + np.arange(len(cells)), np.full(len(cells), len(schema))


def _split_regular(part: str, delimiter: str, schema: pa.Schema) -> pa.Table | None:
    """Split quickly, or return None unless each line has one bare delimiter between each two columns."""
    gaps = ("\t", "  ", "\n ", " \n") if delimiter == " " else (f'{delimiter} "',)
    if (delimiter == " " or '"' in part) and any(gap in part for gap in gaps):
        return None
    if len(schema) > _MOST_COLUMNS_FOR_ARROW:
        return _split_wide(part, delimiter, schema)
    data = part.encode()
    try:
        return csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=schema.names, use_threads=False, block_size=min(len(data) + 1, 2**31 - 1)),
            csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=schema, check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None


def _split_wide(part: str, delimiter: str, schema: pa.Schema) -> pa.Table | None:
    lines = [_QUOTED_ID.sub(r"\1", line, count=1) for line in part.removesuffix("\n").split("\n")]
    if any('"' in line or line.count(delimiter) + 1 != len(schema) for line in lines):
        return None
    return _from_rows(pc.split_pattern(pa.array(lines, pa.string()), delimiter).flatten(), schema)


def _from_rows(cells: pa.Array, schema: pa.Schema) -> pa.Table:
    """Make a table of cells that run row by row. Its columns share one buffer."""
    n_rows = len(cells) // len(schema)
    by_column = cells.take(np.arange(len(cells), dtype=np.int32).reshape(n_rows, len(schema)).ravel(order="F"))
    return pa.Table.from_arrays([by_column.slice(j * n_rows, n_rows) for j in range(len(schema))], schema=schema)


def _split_irregular(
    part: str, delimiter: str, schema: pa.Schema, first_line: int
) -> tuple[pa.Table, np.ndarray, np.ndarray]:
    width = len(schema)
    rows = split_rows(part, delimiter, first_line)
    kept = [row for row in rows if len(row.cells) == width or not row.is_remark or row.cells[0][:3] == "#!{"]
    for row in kept:
        _check_row(row, delimiter, width)
    if len(kept) * width > _MOST_CELLS_PER_CHARACTER * len(part) + _CHARACTERS_PER_PIECE:
        short = min(kept, key=lambda row: len(row.cells))
        raise ValueError(f"line {short.line} and many more have far fewer fields than the table's {width} columns")
    padded = (row.cells[:width] + [""] * (width - len(row.cells)) for row in kept)
    cells = _from_rows(pa.array(list(chain.from_iterable(padded)), pa.string()), schema)
    return cells, np.array([row.line for row in kept], int), np.array([len(row.cells) for row in kept], int)


def _check_row(row: Row, delimiter: str, width: int) -> None:
    if "\n" in "".join(row.cells):
        lines = (line for cell in row.cells if "\n" in cell for line in cell.split("\n"))
        if delimiter != " " and any(line.count(delimiter) >= max(1, width - 1) for line in lines):
            raise ValueError(f"line {row.line} opens a quotation mark that it does not close")
    if row.extent > width:
        raise ValueError(f"line {row.line} has {row.extent} fields, but the table has {width} columns")


def _without_padding(table: Table) -> Table:
    if unused := set(table.blank_columns([j for j, name in enumerate(table.header) if not name])):
        table = table.select([j for j in range(len(table.header)) if j not in unused])
    blank_or_comment = table.matches(0, "^(#|```|$)")
    return table.without_rows(table.has_only_first_cell(among=blank_or_comment) | table.matches(0, "^#( |$)"))
