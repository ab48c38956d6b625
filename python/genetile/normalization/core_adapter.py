"""Between labelled matrices and the core's arrays and options."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._core import normalization as core
from .._labels import make_unique
from .._matrix import Matrix, as_matrix, is_sparse
from .._progress import Report
from .log1p import after_log1p, before_log1p, undo_log1p
from .scale import LOG2_OF_BASE

Tables = dict[str, dict[str, np.ndarray]]


def core_options(
    options: dict[str, Any], scale: str, log1p_of: str | None, control_rows: np.ndarray | None
) -> core.Options:
    """Translate the options as `Centralization.options` records them."""
    translated = core.Options()
    translated.scale = core.Scale[log1p_of or scale]
    translated.estimator = core.Estimator[options["estimator"]]
    lower, upper = options["bounds"]
    bounds = np.array([-np.inf if lower is None else lower, np.inf if upper is None else upper])
    translated.lower_bound, translated.upper_bound = undo_log1p(bounds, scale) if log1p_of else bounds
    translated.trim = options["trim"]
    translated.full_likelihood = options["full_likelihood"]
    translated.min_shared_genes = options["min_shared_genes"]
    translated.partners = core.all_partners if options["partners"] == "all" else options["partners"]
    translated.control_genes = [] if control_rows is None else control_rows.tolist()
    return translated


def to_estimate_from(matrix: Matrix, scale: str, log1p_of: str | None) -> Matrix:
    return before_log1p(matrix, scale) if log1p_of else matrix


def apply_factors(
    matrix: Matrix, factors: np.ndarray, scale: str, log1p_of: str | None, n_threads: int, report: Report | None
) -> Any:
    """Return the normalized values: sparse for sparse input if zeros stay zeros, and labelled for labelled input."""
    if (factors == 1).all():
        result = _divided(matrix, factors, "linear", n_threads, report)  # an exact copy on any scale
    elif log1p_of:
        result = after_log1p(_divided(before_log1p(matrix, scale), factors, log1p_of, n_threads, report), scale)
    else:
        result = _divided(matrix, factors, scale, n_threads, report)
    if matrix.labelled and not is_sparse(result.values):
        return pd.DataFrame(result.values, index=matrix.genes, columns=matrix.samples, copy=False)
    return result.values


def _divided(matrix: Matrix, factors: np.ndarray, scale: str, n_threads: int, report: Report | None) -> Matrix:
    values = as_matrix(matrix).values if scale in LOG2_OF_BASE and is_sparse(matrix.values) else matrix.values
    divided = core.normalize(values, factors, core.Scale[scale], n_threads, report)
    if is_sparse(values):
        # SciPy rewrites indices in place, as in `eliminate_zeros`, so sharing the caller's would corrupt either matrix.
        genes = values.indices[: values.nnz] if matrix.owns_indices else values.indices[: values.nnz].copy()
        divided = type(values)((divided, genes, values.indptr.copy()), shape=values.shape)
    return replace(matrix, values=divided)


def unit_tables(matrix: Matrix) -> Tables:
    """Return what the core would for samples that are left as they are."""
    n_genes, n_samples = matrix.values.shape
    unknown, none = np.full(n_samples, np.nan), np.zeros(n_samples, dtype=np.uint64)
    samples = {"factor": np.ones(n_samples), "standard_error": unknown, "n_genes": none, "n_pairs": none}
    samples |= {"spread": unknown, "misfit": unknown, "poor_fit": none.astype(bool)}
    numbers, positions = np.zeros(0), np.zeros(0, dtype=np.uint32)
    pairs: dict[str, np.ndarray] = {"sample_a": positions, "sample_b": positions, "log2_ratio": numbers}
    pairs |= {"variance": numbers, "n_genes": positions, "residual": numbers}
    return {"samples": samples, "genes": {"weight": np.zeros(n_genes)}, "pairs": pairs}


def label_tables(tables: Tables, samples: pd.Index, partners: pd.Index) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the tables of samples and of pairs. Repeated names are marked, so that the two can be joined."""
    samples, pairs = make_unique(samples), tables["pairs"]
    ends = {"sample_a": samples[pairs["sample_a"]], "sample_b": make_unique(partners)[pairs["sample_b"]]}
    return pd.DataFrame(tables["samples"], index=samples, copy=False), pd.DataFrame(pairs | ends, copy=False)
