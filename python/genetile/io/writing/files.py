"""Writing a matrix or any other table, in the format that the file's suffix names."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Protocol

import pandas as pd
from xopen import xopen

from ..._labels import unmarked
from ..._matrix import as_frame, is_sparse_frame, to_float_matrix
from ..._options import resolve_threads
from ..._progress import Progress, reporting
from ..._types import FilePath, MatrixLike
from ..atomic import atomic_path
from ..dataset import Dataset
from ..formats import gct, h5ad, parquet, workbook
from ..text import format_suffix, without_compression
from ..workers import Workers
from .delimited import Style, format_rows

_DELIMITERS = {".tsv": "\t", ".txt": "\t", ".tab": "\t", ".csv": ","}
_TEXT_SUFFIXES = [*_DELIMITERS, ".gct"]
_BINARY_SUFFIXES = [".xlsx", ".h5ad", *sorted(parquet.SUFFIXES)]


class _Bicluster(Protocol):
    @property
    def rank(self) -> int: ...
    @property
    def genes(self) -> pd.Index: ...
    @property
    def shape(self) -> tuple[int, int]: ...


def write(
    table: MatrixLike | Dataset,
    path: FilePath,
    *,
    index: bool = True,
    n_threads: int | None = None,
    progress: Progress = False,
) -> None:
    """Write a table so that its numbers read back exactly. The file appears whole or not at all.

    Parameters
    ----------
    table
        A DataFrame, or a matrix of genes x samples. A `Dataset` takes its annotations along into GCT and h5ad.
    path
        Ends in .tsv, .txt, .csv or .gct, perhaps followed by .gz, .bz2, .xz or .zst; or in .parquet, .xlsx or .h5ad.
        An h5ad file holds samples x genes.
    index
        False leaves out the row labels, except in GCT and h5ad.
    n_threads, progress
        As for `read_dataset`.

    Examples
    --------
    >>> gt.write(pd.DataFrame({"a": [0.1, None]}, ["TP53", "MYC"]), "table.csv")
    >>> gt.io.read_text("table.csv").splitlines()
    [',a', 'TP53,0.1', 'MYC,NA']
    """
    target = Path(path)
    suffix = format_suffix(target)
    if suffix not in _TEXT_SUFFIXES and target.suffix.lower() not in _BINARY_SUFFIXES:
        choices = ", ".join([*_TEXT_SUFFIXES, *_BINARY_SUFFIXES])
        raise ValueError(f"cannot tell the format of {target} from its name; end it in one of {choices}")
    dataset = _as_dataset(table)
    frame = dataset.values
    if is_sparse_frame(frame) and suffix not in (*_DELIMITERS, ".h5ad"):
        frame = as_frame(to_float_matrix(frame))
    with reporting(progress) as report, atomic_path(target) as draft:
        workers = Workers(resolve_threads(n_threads), report)
        if suffix == ".h5ad":
            h5ad.write_h5ad(dataset, draft)
        elif suffix in parquet.SUFFIXES:
            parquet.write_parquet(frame, draft, index=index)
        elif suffix == ".xlsx":
            workbook.write_workbook(*_lay_out(frame, index), draft)
        elif suffix == ".gct":
            _write_pieces(gct.format_gct(dataset, workers), draft, target)
        else:
            header, parts = _lay_out(frame, index)
            style = Style(_DELIMITERS[suffix])
            _write_pieces(chain([style.line(header)], format_rows(parts, style, workers)), draft, target)


def write_gmt(biclusters: Iterable[_Bicluster], path: FilePath) -> None:
    """Write each bicluster's genes as a gene set. Repeated ids lose their marks, so that other programs know them.

    Examples
    --------
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> gt.io.write_gmt(gt.bicluster(logs), "biclusters.gmt")
    >>> gt.io.read_text("biclusters.gmt").split()[0]
    'bicluster_1'
    """
    with atomic_path(path) as draft:
        _write_pieces(_format_gmt(biclusters), draft, Path(path))


def _format_gmt(biclusters: Iterable[_Bicluster]) -> Iterator[bytes]:
    for found in biclusters:
        genes = list(dict.fromkeys(map(unmarked, found.genes)))
        if broken := [gene for gene in genes if any(mark in gene for mark in "\t\r\n")]:
            raise ValueError(f"GMT cannot hold the id {broken[0]!r}, which has a tab or a line break in it")
        about = f"{found.shape[0]} genes x {found.shape[1]} samples"
        yield ("\t".join([f"bicluster_{found.rank}", about, *genes]) + "\n").encode()


def _as_dataset(table: MatrixLike | Dataset) -> Dataset:
    if isinstance(table, Dataset):
        return table
    if isinstance(table, pd.Series):
        table = table.to_frame()
    if not isinstance(table, pd.DataFrame):
        table = as_frame(to_float_matrix(table, keep_sparse=True))
    if table.columns.nlevels > 1:
        raise ValueError("the columns have several levels of names; join them into one first")
    return Dataset(table, pd.DataFrame(index=table.columns), pd.DataFrame(index=table.index), (), "table")


def _lay_out(frame: pd.DataFrame, index: bool) -> tuple[list[str], list[pd.DataFrame]]:
    """Return the header, and the tables that stand side by side below it."""
    if not index:
        if frame.columns.empty:
            raise ValueError("the table has no columns to write")
        return list(map(str, frame.columns)), [frame]
    corner = ["" if name is None else str(name) for name in frame.index.names]
    return [*corner, *map(str, frame.columns)], [frame.index.to_frame(index=False), frame]


def _write_pieces(pieces: Iterable[bytes], draft: Path, target: Path) -> None:
    compression = None if without_compression(target) == target else target.suffix.lower().lstrip(".")
    with xopen(draft, "wb", format=compression, compresslevel=1, threads=0) as stream:
        for piece in pieces:
            stream.write(piece)
