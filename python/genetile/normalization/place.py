"""Factors for new samples, on the scale of a fitted set."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .._core import normalization as core
from .._labels import list_some, make_unique
from .._matrix import Matrix, as_matrix, take_genes
from .._options import resolve_threads
from .._progress import Progress, Report, reporting
from .._types import MatrixLike
from ..results import Centralization
from .core_adapter import Tables, apply_factors, core_options, label_tables, to_estimate_from, unit_tables
from .notes import poor_fit_notes
from .preprocessing import has_negative
from .scale import refuse_other_scale


def place(fit: Centralization, X: MatrixLike, n_threads: int | None, progress: Progress) -> Centralization:
    threads = resolve_threads(n_threads)
    matrix = as_matrix(X.to_frame() if isinstance(X, pd.Series) else X, keep_sparse=True)
    refuse_other_scale(matrix, fit.scale, guessed=fit.options["scale"] == "auto", n_threads=n_threads)
    new_rows, fitted_rows = _matching_rows(fit, matrix)
    if fit.log1p_of and has_negative(matrix):
        raise ValueError("the fitted values were taken to be log(1 + x), but some of the new ones are negative")

    with reporting(progress) as report:
        tables = unit_tables(matrix) if fit.skipped else _estimate(fit, matrix, new_rows, fitted_rows, threads, report)
        normalized = apply_factors(matrix, tables["samples"]["factor"], fit.scale, fit.log1p_of, threads, report)

    samples, pairs = label_tables(tables, matrix.samples, partners=fit.samples.index)
    weights = np.zeros(len(matrix.genes))
    weights[new_rows] = 1
    note = f"The samples were placed on the scale of {len(fit.samples)} fitted ones, by {len(new_rows)} genes."
    if fit.skipped:
        note = "The samples were left as they are, like the fitted ones."
    return replace(
        fit,
        normalized=normalized,
        samples=samples,
        pairs=pairs,
        genes=pd.DataFrame({"weight": weights}, index=matrix.genes),
        notes=(note, *poor_fit_notes(samples)),
        labelled=matrix.labelled,
    )


def _estimate(
    fit: Centralization,
    matrix: Matrix,
    new_rows: np.ndarray,
    fitted_rows: np.ndarray,
    threads: int,
    report: Report | None,
) -> Tables:
    options = core_options(fit.options, fit.scale, fit.log1p_of, control_rows=None)
    # Multiplying the factors back in can move a value that lay on a bound by a rounding error.
    options.lower_bound -= abs(options.lower_bound) * 1e-12
    options.upper_bound += abs(options.upper_bound) * 1e-12
    factors = fit.samples["factor"].to_numpy()
    fitted = replace(as_matrix(fit.normalized, keep_sparse=True), labelled=False)
    fitted = to_estimate_from(fitted, fit.scale, fit.log1p_of)
    original = apply_factors(fitted, 1 / factors, fit.log1p_of or fit.scale, None, threads, report)
    new = to_estimate_from(matrix, fit.scale, fit.log1p_of).values
    arrays = take_genes(new, new_rows), take_genes(original, fitted_rows)
    try:
        return core.place_samples(*arrays, factors, options, threads, report)
    except core.UnlinkedSamples as error:
        alone = matrix.samples[[group[0] - len(factors) for group in error.args[1][1:]]]
        raise ValueError(f"no fitted sample shares enough usable genes with {list_some(alone)}") from None


def _matching_rows(fit: Centralization, matrix: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Return where the genes to be used lie in the new matrix, and in the fitted one."""
    genes = make_unique(fit.genes.index)
    if fit.labelled and matrix.labelled:
        new_rows = make_unique(matrix.genes).get_indexer(genes)
    elif len(matrix.genes) == len(genes):
        new_rows = np.arange(len(genes))
    else:
        raise ValueError(f"the new samples have {len(matrix.genes)} genes, but the fitted ones have {len(genes)}")
    used = new_rows >= 0
    if (controls := fit.options["control_genes"]) is not None:
        used &= pd.Index([str(gene) for gene in genes]).isin(controls)
    if not used.any():
        wanted = list_some(genes if controls is None else controls)
        raise ValueError(f"the new samples have none of the genes {wanted}; genes belong in the rows")
    return new_rows[used], np.flatnonzero(used)
