"""Tables that are not expression matrices, such as sample sheets and lists of edges, as text."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from .._labels import make_unique
from .._types import FilePath
from .formats import parquet, workbook
from .options import ReadOptions
from .tables.table import Source, Table, parse_table
from .text import format_suffix, naming, read_text_with_notes

Parser = Callable[[Source, ReadOptions], pd.DataFrame]


def read_table(
    path: FilePath, *, header: bool = True, sheet: str | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """Read delimited text, Parquet or a workbook's first sheet as stripped text, indexed by line number.

    Titles, comments and empty rows are skipped. Columns with no name are called ``column 1`` and so on.
    ``.attrs["notes"]`` says if the encoding had to be assumed.

    Returns
    -------
    DataFrame
        Every cell is text, so a code such as ``007`` stays as it is.

    Examples
    --------
    >>> gt.write(pd.DataFrame({"code": ["007"], "name": ["TP53"]}), "table.csv", index=False)
    >>> gt.io.read_table("table.csv")["code"].tolist()
    ['007']
    """
    with naming(path):
        for frame in text_frames(Path(path), ReadOptions(header=header, sheet=sheet, encoding=encoding), parse_frame):
            return frame
        raise ValueError("the workbook is empty")


def text_frames(path: Path, options: ReadOptions, parse: Parser) -> Iterator[pd.DataFrame]:
    """Yield the file's table, or each of a workbook's."""
    notes: list[str] = []
    if format_suffix(path) in parquet.SUFFIXES:
        frames = iter([_as_frame(parquet.parquet_table(path))])
    elif workbook.is_workbook(path):
        frames = (parse(source, options) for _, source in workbook.sheets(path, options.sheet))
    else:
        text, notes = read_text_with_notes(path, encoding=options.encoding)
        frames = iter([parse(Source(text), options)])
    for frame in frames:
        frame.attrs["notes"] = notes + frame.attrs.get("notes", [])
        yield frame


def parse_frame(source: Source, options: ReadOptions) -> pd.DataFrame:
    return _as_frame(parse_table(source, options))


def _as_frame(table: Table) -> pd.DataFrame:
    columns = range(len(table.header))
    frame = pd.DataFrame({j: table.text(j) for j in columns}, index=pd.Index(table.lines, name="line"))
    return frame.set_axis(make_unique(pd.Index([table.name(j) for j in columns])), axis="columns")
