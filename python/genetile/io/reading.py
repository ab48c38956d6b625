"""Reading an expression matrix from one file or several."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._declared_scale import declare_scale
from .._matrix import Matrix, Values, as_frame, is_sparse_frame, stored_values, to_float_matrix
from .._options import one_of, resolve_threads
from .._progress import Progress, reporting
from .._spelling import NAME, spell
from .._types import FilePath
from .dataset import Dataset, counted
from .duplicate_ids import WAYS, settle_ids
from .folders import files_in
from .formats import cell_ranger, parquet, workbook
from .formats.delimited import read_delimited
from .formats.h5ad import read_h5ad
from .formats.recognition import read_any_table
from .formats.unreadable import refuse_other_kinds
from .joining import join_files
from .limits import require_rows
from .options import ReadOptions, as_names
from .tables.table import Source
from .text import decode, format_suffix, naming, read_bytes
from .workers import Workers

Paths = FilePath | Iterable[FilePath]


def read(path: Paths, **options: Any) -> pd.DataFrame:
    """Read an expression matrix as a DataFrame of genes x samples.

    This is ``read_dataset(path, **options).values``, with the notes on what was taken, left out and assumed in
    ``.attrs["notes"]``. A scale that the file states is in ``.attrs["scale"]``, and holds until the values change.

    Returns
    -------
    DataFrame
        Genes x samples, as float64 with NaN for a missing value.

    Examples
    --------
    >>> gt.write(pd.DataFrame({"cold": [1.5, 3], "hot": [20, 8]}, ["TP53", "MYC"]), "table.csv")
    >>> gt.read("table.csv")
          cold   hot
    TP53   1.5  20.0
    MYC    3.0   8.0
    """
    dataset = read_dataset(path, **options)
    dataset.values.attrs["notes"] = list(dataset.notes)
    return dataset.values


def read_dataset(
    path: Paths,
    *,
    transpose: bool = False,
    sheet: str | None = None,
    layer: str | None = None,
    block: str | None = None,
    header: bool | None = None,
    id_column: str | None = None,
    value_columns: Iterable[str] | None = None,
    annotation_columns: Iterable[str] | None = None,
    missing: Iterable[str | float] | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    duplicates: str = "keep",
    n_threads: int | None = None,
    progress: Progress = False,
) -> Dataset:
    """Read an expression matrix as genes x samples, with its annotations and notes on how it was read.

    Parameters
    ----------
    path
        Delimited text (plain, GEO series matrix, GDS SOFT, GCT, PCL, CDT, featureCounts, HTSeq, MaxQuant and
        others; compressed or not), a workbook, Parquet, h5ad, or Cell Ranger's output. Several files, those in a
        folder, or one from each of its subfolders, are joined by gene id.
    transpose
        The file has samples in its rows. An h5ad file is expected to, and does not need this.
    sheet
        The sheet of a workbook.
    layer
        The matrix of an h5ad file: ``"X"``, ``"raw"`` or the name of a layer.
    block
        The set of columns, where a table has each sample in several units, such as ``"iBAQ"`` or ``"TPM"``.
    header
        Whether the table has a header. By default its first row tells.
    id_column
        The name of the column of ids, which by default is the first.
    value_columns
        Read just these columns as values. ``*`` and ``?`` are wildcards.
    annotation_columns
        Keep these columns as annotations, although they hold numbers.
    missing
        Further words or numbers that stand for a missing value.
    decimal
        ``"."`` or ``","``, for a file whose numbers could be read either way.
    encoding
        For text that is neither Unicode nor Windows-1252.
    duplicates
        What to do with rows that share a gene id: ``"keep"`` them as ``A``, ``A#2``; collapse them to
        their ``"sum"``, ``"mean"``, ``"median"``, ``"max"`` or ``"first"``; or raise an ``"error"``.
    n_threads
        By default, the CPUs that this process may use.
    progress
        True for a bar, or a function of ``(phase, done, total)``.

    Returns
    -------
    Dataset
        The values, the annotations of the genes and the samples, and the notes.

    Examples
    --------
    >>> gt.write(pd.DataFrame({"cold": [1.5, 3], "hot": [20, 8]}, ["TP53", "MYC"]), "table.csv")
    >>> gt.read_dataset("table.csv", transpose=True).values.columns.tolist()
    ['TP53', 'MYC']
    """
    paths, notes = _list_files(path)
    one_of("duplicates", duplicates, WAYS)
    with reporting(progress) as report:
        options = ReadOptions(
            transpose=transpose,
            sheet=sheet,
            layer=layer,
            block=block,
            header=header,
            id_column=id_column,
            value_columns=as_names(value_columns),
            annotation_columns=as_names(annotation_columns),
            missing=as_names(missing),
            decimal=None if decimal is None else one_of("decimal", decimal, ".,"),
            encoding=encoding,
            workers=Workers(resolve_threads(n_threads), report),
        )
        datasets = [_read_file(each, options, duplicates) for each in paths]
    dataset = datasets[0] if len(paths) == 1 else settle_ids(join_files(paths, datasets, options), duplicates)
    read_files = (file for each in paths for file in (each, *cell_ranger.companions(each)))
    dataset = replace(dataset, paths=tuple(read_files)).noting(*notes)
    frame = dataset.values
    stored = stored_values(_values_of(frame))
    if dataset.scale:
        declare_scale(frame, dataset.scale, stored)
    if n_missing := int(np.isnan(stored).sum()):
        return dataset.noting(f"Found {counted(n_missing, 'missing value')} among {frame.size}.")
    return dataset


def _list_files(given: Any) -> tuple[list[Path], list[str]]:
    items = list(given) if isinstance(given, list | tuple) or hasattr(given, "__next__") else [given]
    paths, notes = [], []
    for item in items:
        if not isinstance(item, str | os.PathLike) or hasattr(given, "read"):
            raise TypeError(f"expected a path or a list of paths, not {type(given).__name__}")
        path = Path(item).expanduser()
        found, left_out = files_in(path) if path.is_dir() else ([path], [])
        paths += found
        notes += left_out
    if not paths:
        raise ValueError("there is no file to read")
    companions = {file for path in paths for file in cell_ranger.companions(path)}
    return [path for path in paths if path not in companions], notes


def _read_file(path: Path, options: ReadOptions, duplicates: str) -> Dataset:
    path.stat()  # so that a missing file is reported as such, and not as a damaged one
    with naming(path):
        dataset = _read_as_stored(path, options)
        if options.transpose:
            dataset = replace(
                dataset,
                values=_transposed(dataset.values),
                sample_annotations=dataset.gene_annotations,
                gene_annotations=dataset.sample_annotations,
            )
        return settle_ids(dataset, duplicates)


def _values_of(frame: pd.DataFrame) -> Values:
    return to_float_matrix(frame, keep_sparse=True).values if is_sparse_frame(frame) else frame.to_numpy()


def _transposed(frame: pd.DataFrame) -> pd.DataFrame:
    if not is_sparse_frame(frame):
        return frame.T
    return as_frame(Matrix(_values_of(frame).T.tocsc(), frame.columns, frame.index, labelled=True))


def _read_as_stored(path: Path, options: ReadOptions) -> Dataset:
    suffix, is_workbook = format_suffix(path), workbook.is_workbook(path)
    if options.sheet is not None and not is_workbook:
        raise ValueError(f"{spell('sheet', NAME)} is for workbooks, and this is not one")
    if options.layer is not None and suffix != ".h5ad":
        raise ValueError(f"{spell('layer', NAME)} is for .h5ad files, and this is not one")
    if suffix == ".h5ad":
        return read_h5ad(path, options)
    if suffix == ".h5" and (dataset := cell_ranger.read_hdf5(path, options)):
        return dataset
    if cell_ranger.companions(path):
        return cell_ranger.read_folder(path, options)
    if is_workbook:
        return workbook.read_workbook(path, options)
    if suffix in parquet.SUFFIXES:
        parquet.check_size(path)
        return replace(read_any_table(parquet.parquet_table(path), options), format="Parquet")
    text, notes = decode(_bytes_of_table(path), options.encoding)
    return read_delimited(Source(text), options).noting(*notes)


def _bytes_of_table(path: Path) -> bytearray:
    """Refuse a file of another kind, or with too many rows, as soon as that shows."""
    n_lines: list[int] = []

    def inspect(piece: bytes) -> None:
        if not n_lines:
            refuse_other_kinds(piece)
        codes = np.frombuffer(piece, np.uint8)
        n_lines.append(int(np.count_nonzero(codes == ord("\n")) or np.count_nonzero(codes == ord("\r"))))
        require_rows(sum(n_lines) - 1)

    return read_bytes(path, inspect)
