"""Checksums of values in memory, by which results and checkpoints name their input, and samples are recognized."""

import hashlib

import numpy as np

from ._matrix import Values, is_sparse

_CELLS_AT_ONCE = 2**19


def checksum(values: Values) -> str:
    """Return the SHA-256 of the values, sample by sample, whatever their order in memory or the bits of their NaN.

    Of a sparse matrix it is that of the samples' offsets, the genes' positions and the stored values.
    """
    digest = hashlib.sha256()
    if is_sparse(values):
        digest.update(np.ascontiguousarray(values.indptr, "<i8").data)
        digest.update(np.ascontiguousarray(values.indices, "<i4").data)
        values = values.data[None, :]
    step = max(1, _CELLS_AT_ONCE // len(values))
    for begin in range(0, values.shape[1], step):
        block = np.ascontiguousarray(values[:, begin : begin + step].T, "<f8")
        missing = np.isnan(block)
        digest.update((np.where(missing, np.nan, block) if missing.any() else block).data)
    return digest.hexdigest()


def sample_checksum(values: Values, sample: int) -> bytes:
    """Return a digest of one column, which is the same whether it is dense or sparse."""
    if is_sparse(values):
        stored = slice(*values.indptr[sample : sample + 2])
        genes, cells = values.indices[stored], values.data[stored]
    else:
        genes, cells = np.arange(len(values)), values[:, sample]
    kept = cells != 0
    return hashlib.sha256(genes[kept].astype(np.int32).tobytes() + cells[kept].tobytes()).digest()
