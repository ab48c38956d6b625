"""A sparse matrix as Cell Ranger's three files, which scanpy, Seurat and `read` all take."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from xopen import xopen

from ..._matrix import Values


def write_matrix(values: Values, path: Path) -> None:
    from scipy.io import mmwrite

    with xopen(path, "wb", compresslevel=1, threads=0) as stream:
        mmwrite(stream, values.tocoo(copy=False), symmetry="general")


def write_labels(table: pd.DataFrame, path: Path) -> None:
    """Write the features or the barcodes. These files have no header, and no way to quote."""
    with xopen(path, "wb", threads=0) as stream:
        stream.write("".join(map(_line, table.itertuples(index=False))).encode())


def _line(cells: Iterable[object]) -> str:
    return "\t".join(re.sub(r"[^\S ]", " ", str(cell)) for cell in cells) + "\n"
