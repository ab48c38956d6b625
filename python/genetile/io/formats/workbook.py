"""Spreadsheets. A sheet is turned into delimited text, so that it is read like any other table."""

import csv
import io
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from ..._extras import import_extra
from ..._labels import list_some
from ..._spelling import NAME, spell
from ..dataset import Dataset, choice_notes
from ..options import ReadOptions
from ..tables.table import Source
from ..text import blaming_the_file, format_suffix, naming, read_bytes
from ..vocabulary import names_raw_counts
from ..workers import interruptibly
from ..writing.delimited import is_missing
from .delimited import read_delimited

_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_SIGNATURES = (b"\xd0\xcf\x11\xe0", b"PK\x03\x04")
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 2**20, 2**14, 2**15 - 1
_NUMBER_CELL = re.compile(r"(?:^|\t)-?\d")


def is_workbook(path: Path) -> bool:
    """Sequencing services often name delimited text ``.xls``, so that a double click opens it in Excel."""
    suffix = format_suffix(path)
    return read_bytes(path).startswith(_SIGNATURES) if suffix == ".xls" else suffix in _SUFFIXES


def read_workbook(path: Path, options: ReadOptions) -> Dataset:
    """Read the sheet that is asked for, the only one with a matrix, or the only one with counts."""
    found: dict[str, Dataset] = {}
    failures: list[tuple[int, ValueError]] = []
    sizes = {}
    for name, source in sheets(path, options.sheet):
        sizes[name] = _count_values(source)
        try:
            with naming(f"sheet {name!r}"):
                found[name] = read_delimited(source, options)
        except ValueError as error:
            failures.append((sizes[name], error))
    # A fault in the sheet of values must not let a lesser sheet stand in for it.
    size, failure = max(failures, key=lambda pair: pair[0], default=(0, ValueError("the workbook is empty")))
    if not found or 2 * size > max(sizes[name] for name in found):
        raise failure
    chosen = _choose_sheet(found, sizes)
    dataset = found[chosen].declaring(found[chosen].scale or ("counts" if names_raw_counts(chosen) else None))
    return replace(dataset, notes=(*choice_notes("sheet", chosen, sizes), *dataset.notes), format="workbook")


def _count_values(source: Source) -> int:
    """Count the numbers from the third column on, which a sheet of notes does not have."""
    rests = (line.split("\t", 2)[2:] for line in source.text.split("\n"))
    return sum(len(_NUMBER_CELL.findall(rest[0])) for rest in rests if rest)


def _choose_sheet(found: dict[str, Dataset], sizes: dict[str, int]) -> str:
    largest = max(found, key=sizes.__getitem__)
    samples = set(found[largest].values.columns)
    # Sheets that list the samples in their rows describe the matrix and are not rivals to it.
    rivals = [name for name in found if sizes[name] and not samples & set(found[name].values.index)]
    rivals = rivals if largest in rivals else [largest, *rivals]
    counts = [name for name in rivals if names_raw_counts(name)]
    if len(counts or rivals) > 1:
        raise ValueError(
            f"several sheets hold a matrix; pass {spell('sheet', NAME)} with one of {list_some(rivals, 20)}"
        )
    return (counts or rivals)[0]


def sheets(path: Path, wanted: str | None) -> Iterator[tuple[str, Source]]:
    """Yield the sheet that is wanted, or each that is not empty."""
    calamine = import_extra("python_calamine", extra="excel", purpose="reading a workbook")
    data = read_bytes(path)
    with blaming_the_file("opened as a workbook"):
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    if wanted is not None and wanted not in workbook.sheet_names:
        raise ValueError(f"there is no sheet {wanted!r}; the sheets are {list_some(workbook.sheet_names, 20)}")
    for name in workbook.sheet_names if wanted is None else [wanted]:
        with blaming_the_file("opened as a workbook"):
            sheet = interruptibly(partial(workbook.get_sheet_by_name, name, load_merged_cells=False))
        if sheet.height:
            text, margin = io.StringIO(), [""] * sheet.start[1]
            rows = (margin + list(map(_as_text, row)) for row in sheet.iter_rows())
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
            yield name, Source(text.getvalue(), delimiter="\t")


def _as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return " ".join(str(cell).splitlines())


def write_workbook(header: list[str], parts: list[pd.DataFrame], path: Path) -> None:
    """Write tables side by side on one sheet."""
    openpyxl = import_extra("openpyxl", extra="excel", purpose="writing a workbook")
    if len(parts[0]) >= _MOST_ROWS or len(header) > _MOST_COLUMNS:
        raise ValueError(f"a worksheet has room for {_MOST_ROWS} rows and {_MOST_COLUMNS} columns; write .tsv instead")
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("Sheet1")
    sheet.freeze_panes = "B2"

    def cell(value: Any) -> Any:
        if is_missing(value):
            return None
        is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
        text = repr(float(value)) if is_number else str(value)
        if len(text) > _LONGEST_TEXT or openpyxl.cell.cell.ILLEGAL_CHARACTERS_RE.search(text):
            raise ValueError(f"a worksheet cannot hold the text {text[:60]!r}")
        # Left to itself, openpyxl would round numbers to 16 digits and take "=..." for a formula.
        made = openpyxl.cell.WriteOnlyCell(sheet, text)
        made.data_type = "n" if is_number else "s"
        return made

    rows = zip(*(part.to_numpy(dtype=object) for part in parts), strict=True)
    try:
        for row in chain([header], map(chain.from_iterable, rows)):
            sheet.append(list(map(cell, row)))
    except BaseException:
        sheet.close()
        raise
    workbook.save(path)
