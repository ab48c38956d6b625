"""The tables of a saved analysis, which are for people and for other programs."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .. import io
from .._matrix import as_frame, as_matrix, is_sparse
from .._options import one_of
from ..analysis.summary import bicluster_table
from ..io.writing import matrix_market
from ..results import Analysis, Biclusters, Centralization
from ..results.analysis import TABLE_STEPS

TABLE_FORMATS = ("tsv", "csv", "tsv.gz", "xlsx", "parquet")
MATRIX_FORMATS = ("gct", "h5ad")
_SCORE_DECIMALS = 5  # With all their digits, the scores of many cells would outweigh the counts.


def _write_normalized(centralization: Centralization, path: Path) -> None:
    genes, samples = centralization.genes.index, centralization.samples.index
    if genes.names == [None]:
        genes = genes.rename("gene")
    matrix = as_matrix(centralization.normalized, keep_sparse=True)
    io.write(as_frame(replace(matrix, genes=genes, samples=samples.to_flat_index())), path)


def _features(analysis: Analysis, centralization: Centralization) -> pd.DataFrame:
    ids, names = centralization.genes.index.to_flat_index(), analysis.gene_names
    shown = ids if names is None else [name or id_ for name, id_ in zip(names, ids, strict=True)]
    return pd.DataFrame({"id": ids, "name": shown, "feature_type": "Gene Expression"})


def _barcodes(_: Analysis, centralization: Centralization) -> pd.DataFrame:
    return pd.DataFrame({"barcode": centralization.samples.index.to_flat_index()})


def _members(analysis: Analysis, found: Biclusters) -> pd.DataFrame:
    table, names = found.members(), analysis.gene_names
    if names is not None:
        positions = np.concatenate([np.empty(0, dtype=int), *(item.gene_positions for item in found)])
        table["name"] = pd.Series(names.to_numpy()[positions], table.index[table["axis"] == "gene"])
    if analysis.stability is not None:
        table["stability"] = analysis.stability["stability"]
    return table


def _scores(_: Analysis, found: Biclusters) -> pd.DataFrame | None:
    if (scores := found.scores) is None:
        return None
    scores = scores.round(_SCORE_DECIMALS)
    return scores.rename_axis(index="sample") if scores.index.names == [None] else scores


def _named_genes(analysis: Analysis, found: Biclusters) -> Biclusters:
    """GMT has no way to quote a tab or a line break in an id, and that must not cost the user the whole result."""
    names = np.full(len(found.genes), None) if analysis.gene_ids is None else analysis.gene_ids.to_numpy()
    items = []
    for item in found:
        genes = (name or str(id_) for name, id_ in zip(names[item.gene_positions], item.genes, strict=True))
        items.append(replace(item, genes=pd.Index([re.sub(r"[\t\r\n]", " ", gene) for gene in genes])))
    return replace(found, items=tuple(items))


@dataclass(frozen=True)
class _File:
    pattern: str
    part: str
    """The attribute of an analysis without which there is no such file."""
    write: Callable[[Any, Path], object]
    content: Callable[[Analysis, Any], Any] = lambda _, part: part

    def name(self, format: str) -> str:
        one_of("format", format, TABLE_FORMATS + MATRIX_FORMATS)
        return self.pattern.format(matrix=format, table=format if format in TABLE_FORMATS else "tsv")

    def content_in(self, analysis: Analysis) -> Any:
        part = getattr(analysis, self.part)
        return None if part is None else self.content(analysis, part)


_write_rows = partial(io.write, index=False)
_NORMALIZED = _File("normalized.{matrix}", "centralization", _write_normalized)
_FILES = [
    _File("factors.{table}", "centralization", io.write, lambda _, part: part.to_frame()),
    _NORMALIZED,
    _File("biclusters.{table}", "biclusters", io.write, bicluster_table),
    _File("members.{table}", "biclusters", _write_rows, _members),
    _File("scores.{table}", "biclusters", io.write, _scores),
    _File("biclusters.gmt", "biclusters", io.write_gmt, _named_genes),
    *(_File(f"{name}.{{table}}", name, _write_rows) for name in TABLE_STEPS),
]
_SPARSE_FILES = [
    _File("normalized.matrix.mtx.gz", "centralization", matrix_market.write_matrix, lambda _, part: part.normalized),
    _File("normalized.features.tsv.gz", "centralization", matrix_market.write_labels, _features),
    _File("normalized.barcodes.tsv.gz", "centralization", matrix_market.write_labels, _barcodes),
]


def _files_of(analysis: Analysis, format: str, unchanged: Collection[str]) -> list[_File]:
    """A table of a sparse matrix would be nearly all zeros, so `_SPARSE_FILES` take its place, unless it is there."""
    is_kept_sparse = analysis.centralization is not None and is_sparse(analysis.centralization.normalized)
    if not is_kept_sparse or format in MATRIX_FORMATS or _NORMALIZED.name(format) in unchanged:
        return _FILES
    return [each for file in _FILES for each in (_SPARSE_FILES if file is _NORMALIZED else [file])]


def file_names(parts: Iterable[str], format: str) -> list[str]:
    """Return the names that may be needed, before it is known whether the matrix is sparse."""
    files = _FILES if format in MATRIX_FORMATS else _FILES + _SPARSE_FILES
    return [file.name(format) for part in parts for file in files if file.part == part]


def writers_of(analysis: Analysis, format: str, unchanged: Collection[str] = ()) -> dict[str, Callable[[Path], object]]:
    contents = ((file, file.name(format), file.content_in(analysis)) for file in _files_of(analysis, format, unchanged))
    return {name: partial(file.write, content) for file, name, content in contents if content is not None}


def unchanged_files(saved: Analysis, updated: Analysis, format: str) -> list[str]:
    files = _FILES + _SPARSE_FILES
    return [file.name(format) for file in files if _same(file.content_in(saved), file.content_in(updated))]


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, Biclusters):
        return all(a.genes.equals(b.genes) for a, b in zip(first, second, strict=True))
    return first.equals(second) if isinstance(first, pd.DataFrame) else first is second
