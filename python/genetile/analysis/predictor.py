"""`predict`: the steps from new samples to their scores, in order."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._core import signature as core
from .._core.transform import match_platform
from .._labels import list_some
from .._matrix import Matrix, Values, as_dense, take_genes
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
from .transform import apply_ties, restore_ties

_PLATFORMS = ("auto", "same", "other")


def require_predictable(analysis: Analysis) -> tuple[Biclusters, Matrix, Mapping[str, Any]]:
    """Return the biclusters, the values that were searched, and the record of `analyze`."""
    steps = analysis.options.get("analyze", {})
    if analysis.biclusters is None:
        raise ValueError("this analysis has no biclusters to score new samples for, since it only normalized")
    if analysis.log_matrix is None:
        raise ValueError("these biclusters were saved without their matrix; to score new samples, find them by analyze")
    if "transform_constants" not in steps:
        raise ValueError(
            "this result has format version 1, which lacks the scores and the log transform's constants that new "
            "samples need; run the analysis again"
        )
    return analysis.biclusters, analysis.log_matrix, steps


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
    found, searched, steps = require_predictable(analysis)
    one_of("scale", scale, SCALES)
    one_of("platform", platform, _PLATFORMS)
    if not isinstance(normalize, bool):
        raise TypeError(f"normalize must be True or False, not {normalize!r}")
    threads = resolve_threads(n_threads)
    matrix, given = _with_annotations(X, annotations, gene_ids)
    covariates = _covariates(steps, given, platform)
    new, rows = shared_genes(searched, analysis.gene_names, matrix, given.gene_names)
    if normalize and analysis.centralization is not None:
        _require_other_genes(found, rows, analysis.centralization.options)

    fitted = take_genes(searched.values, rows)
    logs, reason = _to_logs(analysis, new, fitted, scale, normalize, platform, n_threads, progress)
    shared = f"{len(rows)} of the {len(searched.genes)} fitted genes are in the new samples."
    values, notes = logs.values, [*given.notes, shared, *logs.notes]
    if covariates is not None:
        values = covariates.removed_from(values, n_threads)
        notes.append(covariates.note)

    members = [(item.gene_positions, item.sample_positions) for item in found]
    signatures = core.fit_and_score(searched.values, members, threads)[0].restricted_to(rows)
    if reason is None:
        if logs.factors is not None and analysis.ties is not None:
            apply_ties(new.values, analysis.ties, rows, values, n_threads)
        scores = core.score_samples(values, signatures, threads)
        if logs.factors is not None:
            restore_ties(new.values, logs.scale, values, n_threads)  # Their own floors would pass for correlation.
    else:
        scores = _cohort_scores(values, fitted, signatures, np.isin(rows, found.gene_mask.nonzero()[1]), threads)
        notes.append(
            f"Since {reason}, the new samples were scored as a cohort: each gene was given its fitted mean and spread. "
            "That assumes a like mix of samples in both, and holds only for biclusters that replicate."
        )
    scores = scores.reshape(len(found), len(new.samples))
    replication = replication_table(found, signatures, values, rows, threads, progress)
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
    fitted: Values,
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


def _cohort_scores(
    new: Values, fitted: Values, signatures: core.Signatures, is_member: np.ndarray, threads: int
) -> np.ndarray:
    """Matching the platform moves the zeros, so it is done only for the genes that the scores need."""
    if not is_member.any():
        return core.score_samples(new, signatures, threads)
    needed = np.union1d(np.flatnonzero(is_member), np.array(signatures.reference_genes, dtype=int))
    matched = match_platform(as_dense(take_genes(new, needed)), take_genes(fitted, needed), threads)
    return core.score_samples(matched, signatures.restricted_to(needed), threads)
