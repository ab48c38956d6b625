"""A sparse matrix as Cell Ranger's three files, which scanpy, Seurat and `read` all take."""

import re
from pathlib import Path

import pandas as pd
from xopen import xopen

from ..._matrix import Values

_BREAKS = re.compile(r"[^\S ]")


def write_matrix(values: Values, path: Path) -> None:
    from scipy.io import mmwrite

    with xopen(path, "wb", compresslevel=1, threads=0) as stream:
        mmwrite(stream, values.tocoo(copy=False), symmetry="general")


def write_labels(table: pd.DataFrame, path: Path) -> None:
    """Write the features or the barcodes. These files have no header, and no way to quote."""
    columns = [[_BREAKS.sub(" ", str(cell)) for cell in column] for _, column in table.items()]
    with xopen(path, "wb", threads=0) as stream:
        stream.write("".join("\t".join(cells) + "\n" for cells in zip(*columns, strict=True)).encode())
