"""Where a table starts in delimited text, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise

from ..._spelling import spell
from ..vocabulary import NOT_FINITE, names_ids, names_text, names_trait, series_of
from .rows import Row, is_number, split_rows, usual_length

_ROWS_TO_SAMPLE = 240


@dataclass(frozen=True)
class Header:
    names: list[str]
    """One for each field of a row. They are empty where the file gives none."""
    is_given: bool
    body_line: int
    notes: list[str]


def find_header(opening: str, delimiter: str, first_line: int, has_header: bool | None) -> Header:
    rows = list(islice(split_rows(opening, delimiter, first_line), _ROWS_TO_SAMPLE))
    if not rows:
        raise ValueError("the file is empty")
    if has_header is False:
        rows = [row for row in rows if not row.is_remark] or rows
    top = _find_top(rows)
    for k in () if has_header is False else range(max(0, top - 1), min(top + 1, len(rows) - 2)):
        if names := _two_row_header(*rows[k : k + 3]):
            return Header(names, True, rows[k + 2].line, _skipped(rows[:k], rows[k]))
    first, body = rows[top], [row for row in rows[top + 1 :] if not row.is_remark]
    notes = _skipped(rows[:top], first)
    if has_header is None and not (has_header := _is_header(first, body)):
        notes.append(f"Line {first.line} holds values and not names, so the table was read as having no header.")
    if not has_header:
        return Header([""] * usual_length([first, *body]), False, first.line, notes)
    if first.cells[0] == "#" and len(first.cells) > usual_length(body) > 0:
        first = Row(first.line, first.cells[1:])
    names = [""] * _lacks_corner(first, body) + first.cells
    body_line = first.line + 1 + "".join(first.cells).count("\n") if top + 1 == len(rows) else rows[top + 1].line
    return Header(names + [""] * (usual_length(body) - len(names)), True, body_line, notes)


def _skipped(above: list[Row], top: Row) -> list[str]:
    has_titles = any(not row.is_remark and not row.cells[0].startswith("sep=") for row in above)
    return [f"The table starts at line {top.line}; what stands above it was skipped."] if has_titles else []


def _find_top(rows: list[Row]) -> int:
    """Return the first row that fills most of the table's width, and has no better header right below it."""
    body = [row for row in rows if not row.is_remark] or rows
    width = usual_length(body)
    fills = sorted(row.filled for row in body if len(row.cells) == width)
    least = min(max(2, fills[len(fills) // 2] // 2 + 1), fills[-1])
    for k, (row, below) in enumerate(pairwise(rows)):
        if row.is_remark:
            fits = max(2, width - 1) <= row.filled <= width + (row.cells[0] == "#")
            if fits and below.has_numbers and not below.is_remark and not names_ids(below.cells[0]):
                return k
        else:
            corner = len(row.cells) > 1 and (not row.cells[0] or len(row.cells) == width - 1)
            if row.filled + corner >= least and not (k + 2 < len(rows) and _is_title(row, below, rows[k + 2])):
                return k
    return len(rows) - 1


def _is_title(row: Row, below: Row, after: Row) -> bool:
    """Whether the row below could be the header, and is parted from this one or names more columns."""

    def merit(header: Row) -> tuple[int, bool, bool]:
        return len(set(header.cells[1 - len(below.cells) :]) - {""}), _has_corner(header), not header.has_numbers

    is_parted = below.line - row.line > after.line - below.line
    is_wordy = not below.has_numbers and (
        _words_above_numbers(below, after) or (is_parted and row.extent < below.extent)
    )
    could_head = is_wordy or _has_corner(below)
    return bool(could_head) and not names_ids(row.cells[0]) and (is_parted or merit(below) > merit(row))


def _two_row_header(upper: Row, lower: Row, below: Row) -> list[str]:
    """Join two rows of names, if it takes both to tell the columns apart."""
    counts = Counter(lower.cells)
    if lower.has_numbers or upper.is_remark or lower.is_remark or names_trait(lower.cells[0]):
        return []
    bands: Iterator[str] = accumulate(upper.cells + [""] * len(lower.cells), lambda left, cell: cell or left)
    pairs = zip(bands, lower.cells, strict=False)
    names = [f"{band} {name}".strip() if name and counts[name] > 1 else name for band, name in pairs]
    named = list(filter(None, names))
    takes_both = len(set(named)) == len(named) > len(counts) and len(set(upper.cells[1:]) - {""}) < len(named) - 1
    return names if takes_both and _words_above_numbers(lower, below) and len(counts) > 2 else []


def _has_corner(row: Row) -> bool:
    return not row.cells[0] or names_ids(row.cells[0])


def _words_above_numbers(row: Row, below: Row) -> int:
    pairs = zip(row.cells[1:], below.cells[1:], strict=False)
    return sum(is_number(value) and not is_number(name) and name not in NOT_FINITE for name, value in pairs)


def _lacks_corner(header: Row, body: list[Row]) -> bool:
    """Whether the header has no cell above the ids, as R writes it. A spreadsheet pads such a header on the right."""
    extent, is_padded = header.extent, not header.cells[-1]
    n_longer = sum((row.extent if is_padded else len(row.cells)) > extent for row in body)
    cells = next((row.cells for row in body if row.extent == extent + 1), None)
    if not header.cells[0] or cells is None or 2 * n_longer <= len(body):
        return False
    names = header.cells[:extent]
    if is_padded and (gain := _n_misplaced(names, ["id", *cells[1:]]) - _n_misplaced(names, cells[1:])):
        return gain > 0  # or else it is the last column that has no name
    if is_number(cells[0]):
        return not is_padded or is_number(cells[extent])  # or else the last column is someone's remarks
    return not names_ids(header.cells[0]) or not is_number(cells[1])


def _n_misplaced(names: list[str], cells: list[str]) -> int:
    """Count the names of samples that stand above text, and the names of text columns that stand above numbers."""
    series = Counter(map(series_of, names))
    singles = {name for name in names if series[series_of(name)] == 1}
    of_text = singles if len(singles) == 1 else {name for name in singles if names_text(name)}
    pairs = ((name, cell) for name, cell in zip(names, cells, strict=False) if cell not in NOT_FINITE)
    return sum(name in of_text if is_number(cell) else name not in singles for name, cell in pairs)


def _is_header(row: Row, body: list[Row]) -> bool:
    """Tell a header from a first gene by whether it resembles the row below, or ask."""
    if not body or _has_corner(row) or _lacks_corner(row, body):
        return True
    corner, *others = row.cells[: max(2, row.extent)]
    numbers, n_words = list(filter(is_number, others)), _words_above_numbers(row, body[0])
    outline, next_outline = (re.sub(r"-?\d[\d.]*(?:e[-+]\d+)?", "0", label) for label in (corner, body[0].cells[0]))
    if (
        n_words == 1 == len(set(others) - NOT_FINITE - set(numbers))
        and "0" in outline
        and outline == next_outline != "0"
    ):
        raise ValueError(
            f"line {row.line} starts with {corner!r}, like the rows below, but holds a word where they hold a number; "
            f"pass {spell('header', True)} if it names the samples, or else correct that value"
        )
    counts_up = len(others) > 1 and row.cells == [str(j) for j in range(len(row.cells))]
    if n_words or counts_up or any(map(names_ids, others)) or not (numbers or body[0].has_numbers):
        return True
    in_order = sorted(set(numbers), key=lambda number: (len(number.partition(".")[0]), number))
    repeats = Counter(numbers)  # time points repeat, each as often as the others
    is_balanced = len(repeats) > 1 == len(set(repeats.values()))
    could_be_names = is_balanced and (in_order == list(repeats) or all(map(str.isdecimal, numbers)))
    if could_be_names and outline != next_outline:
        raise ValueError(
            f"line {row.line} starts with {corner!r} and goes on with numbers, which could be sample names or values; "
            f"pass {spell('header', True)} if they are names, or {spell('header', False)}"
        )
    return not numbers and not set(others) <= NOT_FINITE
