"""Bringing new samples onto the log scale of an analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.transform import platform_distance
from .._matrix import Matrix, Values, stored_values
from .._options import resolve_threads
from .._progress import Progress
from ..normalization import centralize
from ..normalization.preprocessing import has_negative
from ..normalization.scale import LOG2_OF_BASE, resolve_scale
from ..results import Centralization
from .transform import restore_ties, to_log2, to_log2_as_recorded

# One sample from the fitted platform is about 0.7 standard deviations from the typical gene's mean.
_FARTHEST = 1.5
_FEWEST_IN_A_COHORT = 10
_LARGEST_LOG_STEP = 30  # No sample is a billion times as bright as the fitted ones.


@dataclass(frozen=True)
class NewLogs:
    values: Values
    factors: "pd.Series[float] | None"
    scale: str
    notes: tuple[str, ...]


def why_another_scale(
    new: Matrix, scale: str, fitted: Values, steps: Mapping[str, Any], fit: Centralization | None
) -> str | None:
    """Say why the values cannot be on the fitted scale, if that is so. `steps` is the record of `analyze`."""
    stated = new.declared_scale if scale == "auto" else scale
    if stated is not None and stated != steps["scale"] and {stated, steps["scale"]} != {"counts", "linear"}:
        return f"the new values are {stated}, and the fitted ones {steps['scale']}"
    never_negative = steps["scale"] == "counts" or (fit is not None and fit.log1p_of is not None)
    if (never_negative and has_negative(new)) or (steps["scale"] in LOG2_OF_BASE and _towers_over(new, fitted)):
        return f"the new values lie outside the range of the fitted {steps['scale']} values"
    return None


def _towers_over(new: Matrix, fitted_logs: Values) -> bool:
    highest = np.nanmax(stored_values(fitted_logs), initial=0)
    return bool((stored_values(new.values) > highest + _LARGEST_LOG_STEP).any())


def why_another_platform(logs: Values, fitted: Values, n_threads: int | None) -> str | None:
    distance = platform_distance(logs, fitted, resolve_threads(n_threads))
    if distance > _FARTHEST:
        return f"the typical gene lies {distance:.1f} standard deviations from its fitted mean"
    return None


def on_fitted_scale(
    new: Matrix, steps: Mapping[str, Any], fit: Centralization | None, n_threads: int | None, progress: Progress
) -> NewLogs:
    """Each sample is treated by itself. Without a `fit`, it is not normalized."""
    if fit is None:
        logs = to_log2_as_recorded(new, steps, n_threads)
        return NewLogs(logs, None, steps["scale"], ("The samples were not normalized.",))
    # The scale has been settled, so `place` need not judge it again.
    settled = replace(fit, labelled=True, options=fit.options | {"scale": fit.scale})
    placed = settled.place(new, n_threads=n_threads, progress=progress)
    return NewLogs(
        to_log2_as_recorded(placed.normalized, steps, n_threads), placed.samples["factor"], fit.scale, placed.notes
    )


def on_own_scale(
    new: Matrix, scale: str, reason: str, *, normalize: bool, n_threads: int | None, progress: Progress
) -> NewLogs:
    """Treat the samples as a study of their own, for the `reason` given."""
    if len(new.samples) < _FEWEST_IN_A_COHORT:
        raise ValueError(
            f"{reason}, so the new samples can only be scored as a cohort, which takes at least "
            f"{_FEWEST_IN_A_COHORT} of them and not {len(new.samples)}"
        )
    if not normalize:
        scale, note = resolve_scale(new, scale, n_threads=n_threads)
        return NewLogs(to_log2(new, scale, n_threads)[0], None, scale, (note, "The samples were not normalized."))
    fit = centralize(new, scale=scale, n_threads=n_threads, progress=progress)
    logs, _ = to_log2(fit.normalized, fit.scale, n_threads)
    restore_ties(new.values, fit.scale, logs, n_threads)
    return NewLogs(logs, fit.samples["factor"], fit.scale, fit.notes)
