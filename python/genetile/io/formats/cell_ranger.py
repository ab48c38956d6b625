"""Cell Ranger's counts, as a folder of three files or as HDF5. They stay sparse."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._extras import import_extra
from ..._matrix import Matrix, as_frame, take_genes, to_float_matrix
from ..dataset import Dataset
from ..layout.columns import choose_block
from ..limits import MOST_COLUMNS
from ..options import ReadOptions
from ..text import blaming_the_file, read_bytes, read_text, without_compression
from ..workers import interruptibly
from .matrix_market import read_entries

_MATRIX = "matrix.mtx"
_GENE_EXPRESSION = "Gene Expression"
_FEATURE_FIELDS = ["id", "name", "feature_type"]


def companions(matrix: Path) -> list[Path]:
    """Return the lists of features and barcodes that lie beside a matrix, or nothing if this is no such matrix."""
    prefix, found, rest = without_compression(matrix).name.rpartition(_MATRIX)
    if not found or rest:
        return []

    def beside(*names: str) -> Path | None:
        paths = (matrix.with_name(f"{prefix}{name}.tsv{gz}") for name in names for gz in ("", ".gz"))
        return next(filter(Path.is_file, paths), None)

    features, barcodes = beside("features", "genes"), beside("barcodes")
    return [features, barcodes] if features and barcodes else []


def read_folder(matrix: Path, options: ReadOptions) -> Dataset:
    from scipy.sparse import csc_array

    features, barcodes = (
        [line.split("\t") for line in read_text(path).splitlines() if line] for path in companions(matrix)
    )
    _require_filtered(len(barcodes))
    declared, rows, columns, counts = read_entries(read_bytes(matrix), options.workers)
    if declared != (len(features), len(barcodes), len(counts)):
        stated = "{:.0f} features, {:.0f} barcodes and {:.0f} entries".format(*declared)
        raise ValueError(
            f"the matrix declares {stated}, but there are {len(features)}, {len(barcodes)} and {len(counts)}; "
            "a file is incomplete, or from another run"
        )
    with blaming_the_file("read as Matrix Market"):
        cells = csc_array((counts, (rows, columns)), (len(features), len(barcodes)))
    del rows, columns, counts
    about = pd.DataFrame([dict(zip(_FEATURE_FIELDS, fields, strict=False)) for fields in features])
    return _dataset(cells, about, [fields[0] for fields in barcodes], options)


def read_hdf5(path: Path, options: ReadOptions) -> Dataset | None:
    """Return None if the file is some other kind of HDF5."""
    from scipy.sparse import csc_array

    h5py = import_extra("h5py", extra="anndata", purpose="reading .h5")

    def load() -> tuple[Any, pd.DataFrame, list[str]] | None:
        with h5py.File(path, "r") as file:
            # Up to version 2 there is a group for each genome, and the features lie beside the counts.
            groups = [group for group in file.values() if isinstance(group, h5py.Group) and "barcodes" in group]
            if len(groups) != 1:
                return None
            group = groups[0]
            fields = {name: group.get(f"features/{name}") for name in _FEATURE_FIELDS}
            fields = fields if "features" in group else {"id": group["genes"], "name": group["gene_names"]}
            about = pd.DataFrame({name: field.asstr("utf-8")[:] for name, field in fields.items() if field is not None})
            parts = group["data"][:].astype(float), group["indices"][:], group["indptr"][:]
            barcodes = group["barcodes"].asstr("utf-8")[:].tolist()
            cells = csc_array(parts, (len(about), len(barcodes)))
            cells.check_format()
            return cells, about, barcodes

    with blaming_the_file("read as Cell Ranger's HDF5"):
        found = interruptibly(load)
    return None if found is None else _dataset(*found, options)


def _require_filtered(n_barcodes: int) -> None:
    if n_barcodes > MOST_COLUMNS:
        raise ValueError(f"there are more than {MOST_COLUMNS:,} barcodes, which is the limit; give the filtered matrix")


def _dataset(cells: Any, features: pd.DataFrame, barcodes: list[str], options: ReadOptions) -> Dataset:
    _require_filtered(len(barcodes))
    if 0 in cells.shape:
        raise ValueError("the matrix is empty")
    kinds = features.pop("feature_type") if "feature_type" in features else pd.Series(_GENE_EXPRESSION, features.index)
    choices, notes = sorted(kinds.dropna().unique(), key=lambda kind: kind != _GENE_EXPRESSION), list[str]()
    wanted = (kinds == choose_block(choices, options.block, notes)).to_numpy()
    genes = features[wanted].set_index("id")
    matrix = Matrix(take_genes(cells, np.flatnonzero(wanted)), genes.index, pd.Index(barcodes), labelled=True)
    values = as_frame(to_float_matrix(matrix, keep_sparse=True))
    return Dataset(values, pd.DataFrame(index=values.columns), genes, tuple(notes), "Cell Ranger")
