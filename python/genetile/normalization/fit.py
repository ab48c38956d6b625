"""`centralize`: checks the options, calls the core, and labels its answer."""

from collections.abc import Hashable, Iterable
from typing import Any, Literal

import numpy as np
import pandas as pd

from .._core import normalization as core
from .._labels import make_unique, positions_of
from .._matrix import to_float_matrix
from .._options import one_of, real_number, resolve_threads, whole_number
from .._progress import Progress, reporting
from .._spelling import spell
from .._types import MatrixLike
from ..results import Centralization
from .core_adapter import apply_factors, core_options, label_tables, to_estimate_from, unit_tables
from .notes import LOG1P_NOTE, fit_notes, identical_sample_notes, why_unlinked
from .preprocessing import scale_before_log1p, why_scaled_counts, why_standardized
from .scale import resolve_scale


def centralize(
    X: MatrixLike,
    *,
    scale: str = "auto",
    estimator: str = "mode",
    bounds: tuple[float | None, float | None] | None = None,
    control_genes: Iterable[Hashable] | None = None,
    trim: float = 0.25,
    full_likelihood: bool = False,
    min_shared_genes: int | None = None,
    partners: int | Literal["all"] | None = None,
    n_threads: int | None = None,
    progress: Progress = False,
) -> Centralization:
    """Put the samples of a genes x samples matrix on one scale. An AnnData is samples x genes.

    Z-scores, and shallow counts that have been scaled already, are left as they are, with factors of 1 and a note.

    Parameters
    ----------
    X
        An array, DataFrame, sparse matrix or AnnData. NaN is missing, and stays so. It is never written to.
    scale
        ``"counts"``, ``"linear"``, ``"log2"``, ``"ln"`` or ``"log10"``. ``"auto"`` takes what the input states about
        itself, or else judges by the values, and raises ValueError where it cannot tell.
    estimator
        The centre of a pair's log ratios. ``"mode"`` follows the genes that do not change. The paper's own are
        ``"median"``, ``"mean"``, ``"trimmed_mean"`` and ``"weighted_mean"``.
    bounds
        Values outside ``(lower, upper)``, on the input's scale, are left out of the estimate.
    control_genes
        Use only these genes, by label or position: spike-ins or housekeeping genes.
    trim
        The share that ``"trimmed_mean"`` drops from each end.
    full_likelihood
        Add each pair's squared residual to its variance (Eq. 20), and iterate. For the paper's estimators.
    min_shared_genes
        Pairs that share fewer are left out. By default 10, or half a typical sample's genes if that is less; for the
        mode of counts, 1.
    partners
        How many others each sample is compared with, or ``"all"``. By default 6 to 24 for the mode, and for the
        paper's estimators all, up to 1000 samples.

    Returns
    -------
    Centralization
        The `factors` with their `standard_errors`, the `normalized` matrix, the tables `samples`, `pairs` and `genes`,
        and `notes` on what to check.

    Examples
    --------
    >>> import genetile as gt
    >>> gt.centralize([[10, 40], [20, 80], [50, 200]], scale="counts").factors.round(2).tolist()
    [0.5, 2.0]
    """
    options: dict[str, Any] = {
        "scale": scale,
        "estimator": one_of("estimator", estimator, core.Estimator.__members__),
        "bounds": _checked_bounds(bounds),
        "control_genes": None,
        "trim": real_number("trim", trim),
        "full_likelihood": bool(full_likelihood),
        "min_shared_genes": _checked_count("min_shared_genes", min_shared_genes, least=1),
        "partners": one_of("partners", partners, ["all"])
        if isinstance(partners, str)
        else _checked_count("partners", partners, least=2),
    }
    threads = resolve_threads(n_threads)
    matrix = to_float_matrix(X, keep_sparse=True)  # infinite values show up in the next line's pass
    scale, scale_note = resolve_scale(matrix, scale, n_threads=n_threads)
    control_rows = None
    if control_genes is not None:
        control_rows = _control_rows(control_genes, matrix.genes)
        options["control_genes"] = [str(gene) for gene in make_unique(matrix.genes)[control_rows]]

    reason = why_standardized(matrix, scale)
    if reason is None and estimator == "mode" and control_genes is None:
        reason = why_scaled_counts(matrix, scale)
    log1p_of = scale_before_log1p(matrix, scale) if reason is None and estimator == "mode" else None

    translated = core_options(options, scale, log1p_of, control_rows)
    with reporting(progress) as report:
        if reason is not None:
            tables = unit_tables(matrix)
        else:
            given = to_estimate_from(matrix, scale, log1p_of)
            try:
                tables = core.centralize(given.values, translated, threads, report)
            except core.UnlinkedSamples as error:
                raise ValueError(why_unlinked(error.args[1], given, log1p_of or scale, options)) from None
        factors = tables["samples"]["factor"]
        normalized = apply_factors(matrix, factors, scale, log1p_of, threads, report)

    samples, pairs = label_tables(tables, matrix.samples, partners=matrix.samples)
    genes = pd.DataFrame(tables["genes"], index=matrix.genes, copy=False)
    if reason is not None:
        notes = [f"The values were not normalized again, since {reason}. Every factor is 1."]
    else:
        notes = [*([LOG1P_NOTE] if log1p_of else []), *fit_notes(samples, options)]
    notes = [scale_note, *identical_sample_notes(matrix, factors), *notes]
    return Centralization(
        normalized, samples, pairs, genes, scale, options, tuple(notes), matrix.labelled, reason is not None, log1p_of
    )


def _checked_count(name: str, value: object, least: int) -> int | None:
    return None if value is None else whole_number(name, value, least=least)


def _control_rows(control_genes: Iterable[Hashable], genes: pd.Index) -> np.ndarray:
    rows = np.unique(positions_of(control_genes, genes, "control gene"))
    if not rows.size:
        raise ValueError("control_genes is empty")
    return rows


def _checked_bounds(bounds: tuple[float | None, float | None] | None) -> list[float | None]:
    """Return the two bounds, with None for an open end, since JSON has no infinity."""
    if bounds is None:
        return [None, None]
    if np.asarray(bounds, dtype=object).shape != (2,):
        raise TypeError(f"bounds must be a pair (lower, upper), not {bounds!r}")
    lower = -np.inf if bounds[0] is None else real_number("the lower bound", bounds[0])
    upper = np.inf if bounds[1] is None else real_number("the upper bound", bounds[1])
    if not lower < upper:
        raise ValueError(f"{spell('bounds')} must be (lower, upper) with lower below upper, not {tuple(bounds)}")
    return [None if np.isinf(bound) else bound for bound in (lower, upper)]
