"""`predict`: the steps from new samples to their scores, in order."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._core import signature as core
from .._core.transform import match_platform
from .._labels import list_some
from .._matrix import Matrix, as_matrix, require_room
from .._options import one_of, resolve_threads
from .._progress import Progress
from .._spelling import spell
from .._types import AnnotatedMatrix, FilePath, GeneIds, MatrixLike, SampleTable
from ..interpretation.replication import replication_table
from ..normalization.scale import SCALES
from ..results import Analysis, Biclusters, Prediction
from .covariates import Covariates, read_covariates
from .intake import take_in
from .interpretation_inputs import read_inputs
from .interpreter import Interpreter
from .new_samples import NewLogs, on_fitted_scale, on_own_scale, why_another_platform, why_another_scale
from .shared_genes import shared_genes
from .transform import tie_as_in

_PLATFORMS = ("auto", "same", "other")


def require_predictable(analysis: Analysis) -> tuple[Biclusters, pd.DataFrame, Mapping[str, Any]]:
    """Return the biclusters, the values that were searched, and the record of `analyze`."""
    steps = analysis.options.get("analyze", {})
    if analysis.biclusters is None:
        raise ValueError("this analysis has no biclusters to score new samples for, since it only normalized")
    if analysis.log_values is None:
        raise ValueError("these biclusters were saved without their matrix; to score new samples, find them by analyze")
    if "transform_constants" not in steps:
        raise ValueError(
            "this result has format version 1, which lacks the scores and the log transform's constants that new "
            "samples need; run the analysis again"
        )
    return analysis.biclusters, analysis.log_values, steps


def predict(
    analysis: Analysis,
    X: MatrixLike | AnnotatedMatrix,
    *,
    scale: str,
    normalize: bool,
    platform: str,
    annotations: FilePath | SampleTable | None,
    gene_ids: FilePath | GeneIds | None,
    n_threads: int | None,
    progress: Progress,
) -> Prediction:
    """See `Analysis.predict`."""
    found, log_values, steps = require_predictable(analysis)
    one_of("scale", scale, SCALES)
    one_of("platform", platform, _PLATFORMS)
    if not isinstance(normalize, bool):
        raise TypeError(f"normalize must be True or False, not {normalize!r}")
    threads = resolve_threads(n_threads)
    matrix, given = _with_annotations(X, annotations, gene_ids)
    covariates = _covariates(steps, given, platform)
    require_room(len(log_values), len(matrix.samples))
    new, rows = shared_genes(log_values, analysis.gene_names, matrix, given.gene_names)
    fitted = as_matrix(log_values).values
    if normalize and analysis.centralization is not None:
        _require_other_genes(found, rows, analysis.centralization.options)

    logs, reason = _to_logs(analysis, new, fitted[rows], scale, normalize, platform, n_threads, progress)
    notes = [*given.notes, f"{len(rows)} of the {len(fitted)} fitted genes are in the new samples.", *logs.notes]
    values = logs.values
    if covariates is not None:
        values = covariates.removed_from(values, n_threads)
        notes.append(covariates.note)
    if reason is None:
        to_score = _in_rows(values, rows, len(fitted))
        if logs.factors is not None:
            tie_as_in(new, values, n_threads)  # Shared floors would pass for correlation.
    else:
        to_score = _in_rows(match_platform(values, fitted[rows], threads), rows, len(fitted))
        notes.append(
            f"Since {reason}, the new samples were scored as a cohort: each gene was given its fitted mean and spread. "
            "That assumes a like mix of samples in both, and holds only for biclusters that replicate."
        )

    signatures = core.fit_signatures(fitted, [(item.gene_positions, item.sample_positions) for item in found], threads)
    scores = core.score_samples(to_score, signatures, threads).reshape(len(found), len(new.samples))
    replication = replication_table(found, signatures, _in_rows(values, rows, len(fitted)), threads, progress)
    replication.insert(2, "n_assigned", core.is_assigned(scores).sum(axis=1))
    return Prediction(
        scores=pd.DataFrame(scores.T, index=new.samples, columns=replication.index),
        replication=replication,
        factors=logs.factors,
        notes=(*notes, *replication.attrs["notes"]),
        options={"scale": logs.scale, "normalize": logs.factors is not None, "platform": "other" if reason else "same"},
        source=given.source | {"fitted_sha256": analysis.source.get("sha256")},
    )


def _with_annotations(
    X: MatrixLike | AnnotatedMatrix, annotations: FilePath | SampleTable | None, gene_ids: FilePath | GeneIds | None
) -> tuple[Matrix, Analysis]:
    if isinstance(X, pd.Series):
        X = X.to_frame()
    elif isinstance(X, np.ndarray) and X.ndim == 1:
        X = X[:, None]
    matrix, given = take_in(X)
    unused: dict[str, Any] = dict.fromkeys(("survival", "gene_sets", "network", "enrich"))
    inputs = read_inputs(given, matrix.genes, matrix.samples, annotations=annotations, gene_ids=gene_ids, **unused)
    return matrix, Interpreter(given, matrix.genes, inputs, searched=False).apply(given, None, False)


def _covariates(steps: Mapping[str, Any], given: Analysis, platform: str) -> Covariates | None:
    if not (names := steps.get("adjust")):
        return None
    if given.sample_annotations is None or platform == "same":
        raise ValueError(
            f"the analysis was adjusted for {list_some(names)}, so new samples can only be scored as a cohort that is "
            "adjusted likewise, and need a sample sheet with the same columns"
        )
    return read_covariates(given.sample_annotations, names)


def _require_other_genes(found: Biclusters, rows: np.ndarray, options: Mapping[str, Any]) -> None:
    """Where little but a bicluster's genes is left to normalize by, the factors would cancel its scores."""
    for item in found if options["control_genes"] is None else ():
        n_own = np.isin(item.gene_positions, rows).sum()
        if 2 * n_own > len(rows) and 2 * len(item.genes) <= len(found.genes):
            raise ValueError(
                f"{n_own} of the {len(rows)} shared genes belong to bicluster {item.rank}, so a high score cannot be "
                f"told from a bright sample; give more genes, or {spell('normalize', False)} for samples on "
                "the fitted scale"
            )


def _to_logs(
    analysis: Analysis,
    new: Matrix,
    fitted: np.ndarray,
    scale: str,
    normalize: bool,
    platform: str,
    n_threads: int | None,
    progress: Progress,
) -> tuple[NewLogs, str | None]:
    """Return the log values, and the reason if they are not on the fitted scale."""
    steps, fit = analysis.options["analyze"], analysis.centralization
    other_scale = reason = why_another_scale(new, scale, fitted, steps, fit)
    if reason and platform == "same":
        raise ValueError(f"{spell('platform')} must not be 'same', since {reason}")
    if steps.get("adjust"):
        reason = f"the analysis was adjusted for {list_some(steps['adjust'])}"
    elif platform == "other":
        reason = "they are from another platform"
    if reason is None:
        logs = on_fitted_scale(new, steps, fit if normalize else None, n_threads, progress)
        reason = None if platform == "same" else why_another_platform(logs.values, fitted, n_threads)
        if reason is None:
            return logs, None
    elif steps.get("adjust") and platform == "auto" and scale == "auto" and not other_scale:
        scale = steps["scale"]
    return on_own_scale(new, scale, reason, normalize=normalize, n_threads=n_threads, progress=progress), reason


def _in_rows(values: np.ndarray, rows: np.ndarray, n_rows: int) -> np.ndarray:
    whole = np.full((n_rows, values.shape[1]), np.nan)
    whole[rows] = values
    return whole
