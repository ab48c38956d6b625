"""A sparse matrix as Cell Ranger's three files, which scanpy, Seurat and `read` all take."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xopen import xopen

from ..._matrix import Values
from ..workers import Workers, slices

_BREAKS = re.compile(r"[^\S ]")
_BANNER = "%%MatrixMarket matrix coordinate real general"


def write_matrix(values: Values, path: Path) -> None:
    """Normalized counts repeat within a sample, so formatting each once is several times faster than `mmwrite`."""
    n_genes, n_samples = values.shape
    gene_words = _words(np.arange(n_genes) + 1, " ")

    def format_entries(part: slice) -> Any:
        samples, starts = np.arange(n_samples)[part], values.indptr[part.start : part.stop + 1]
        stored = slice(starts[0], starts[-1])
        coded = pa.array(values.data[stored]).dictionary_encode()
        words = pa.concat_arrays([gene_words, _words(samples + 1, " "), _words(coded.dictionary, "\n")])
        of_samples = np.repeat(n_genes + np.arange(len(samples), dtype=np.int32), np.diff(starts))
        of_values = n_genes + len(samples) + coded.indices.to_numpy()
        text = words.take(np.column_stack([values.indices[stored], of_samples, of_values]).ravel())
        return text.buffers()[2][: pc.binary_length(text).to_numpy().sum()]

    with xopen(path, "wb", compresslevel=1, threads=0) as stream:
        stream.write(f"{_BANNER}\n{n_genes} {n_samples} {values.nnz}\n".encode())
        for piece in Workers().map("Writing", format_entries, slices(n_samples, 3 * values.nnz // n_samples)):
            stream.write(piece)


def _words(numbers: Any, ending: str) -> Any:
    return pc.binary_join_element_wise(pc.cast(numbers, pa.string()), ending, "")


def write_labels(table: pd.DataFrame, path: Path) -> None:
    """Write the features or the barcodes. These files have no header, and no way to quote."""
    columns = [[_BREAKS.sub(" ", str(cell)) for cell in column] for _, column in table.items()]
    with xopen(path, "wb", threads=0) as stream:
        stream.write("".join("\t".join(cells) + "\n" for cells in zip(*columns, strict=True)).encode())
