"""Whether a bicluster goes with a shorter or a longer time to an event."""

from typing import Any

import numpy as np
import pandas as pd

from .._types import SurvivalColumns
from ..results import Biclusters
from .annotations import join_annotations
from .cox import fit_cox
from .ids import require_biclusters
from .outcomes import Outcomes, read_outcomes
from .scores import score_matrix
from .statistics import benjamini_hochberg

_COLUMNS = {
    "bicluster": int,
    "n_inside": int,
    "n_outside": int,
    "events_inside": int,
    "events_outside": int,
    "logrank_z": float,
    "logrank_p_value": float,
    "hazard_ratio": float,
    "hazard_ratio_low": float,
    "hazard_ratio_high": float,
    "hazard_p_value": float,
}


def compare_survival(found: Biclusters, annotations: pd.DataFrame, survival: SurvivalColumns) -> pd.DataFrame:
    """Test each bicluster's samples against the others by the log-rank test, and its score by Cox regression.

    `annotations` has one row for each sample, and `survival` names its columns of the time and the event. A sample
    that lacks either is left out.

    Returns
    -------
    DataFrame
        One row for each bicluster. `logrank_z` is positive where its samples have the event sooner. `hazard_ratio` is
        for one standard deviation of the score, with its 95% interval. Each p-value is two-sided, and also adjusted
        over the biclusters by Benjamini-Hochberg.

    Examples
    --------
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> found = gt.bicluster(logs)
    >>> sheet = pd.DataFrame({"months": range(1, 41), "died": [1, 1, 1, 0] * 10})
    >>> gt.compare_survival(found, sheet, ("months", "died"))["logrank_z"].round(1).tolist()
    [6.3]
    """
    require_biclusters(found)
    return survival_table(found, read_outcomes(join_annotations(annotations, found.samples)[0], survival))


def survival_table(found: Biclusters, outcomes: Outcomes) -> pd.DataFrame:
    times, events, scores = outcomes.times, outcomes.events, score_matrix(found)
    scores = None if scores is None else outcomes.means(scores)
    rows = []
    for k, inside in enumerate(outcomes.members(found.sample_mask)):
        counts = inside.sum(), (~inside).sum(), events[inside].sum(), events[~inside].sum()
        hazard = (np.nan,) * 4 if scores is None else _hazard_ratio(times, events, scores[k])
        rows.append((found[k].rank, *counts, *log_rank(times, events, inside), *hazard))
    table = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    for test in ("logrank", "hazard"):
        adjusted = benjamini_hochberg(table[f"{test}_p_value"].to_numpy())
        table.insert(list(table).index(f"{test}_p_value") + 1, f"{test}_p_adjusted", adjusted)
    notes = [f"Survival was compared in {outcomes.known.sum()} samples with {events.sum()} events."]
    if outcomes.subject_heading is not None:
        notes.append(f"Samples of one {outcomes.subject_heading!r} count as one there, which leaves {len(times)}.")
    if scores is None:
        notes.append("This result has no scores, so it has no hazard ratios; a new search gives them.")
    table.attrs = {"notes": notes, "options": dict(zip(("time", "event"), outcomes.names, strict=True))}
    return table


def log_rank(times: np.ndarray, events: np.ndarray, inside: np.ndarray) -> tuple[float, float]:
    """Return z and the p-value, or NaN where the two groups are never at risk together."""
    from scipy.stats import logrank

    if inside.all() or not inside.any():
        return np.nan, np.nan
    with np.errstate(divide="ignore", invalid="ignore"):
        result = logrank(*(_censored(times[part], events[part]) for part in (inside, ~inside)))
    return (result.statistic, result.pvalue) if np.isfinite(result.statistic) else (np.nan, np.nan)


def survival_curve(times: np.ndarray, events: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct times, and Kaplan and Meier's share of samples with no event up to each."""
    from scipy.stats import ecdf

    curve = ecdf(_censored(times, events)).sf
    return curve.quantiles, curve.probabilities


def _censored(times: np.ndarray, events: np.ndarray) -> Any:
    from scipy.stats import CensoredData

    return CensoredData.right_censored(times, ~events)


def _hazard_ratio(times: np.ndarray, events: np.ndarray, scores: np.ndarray) -> tuple[float, ...]:
    """Return the ratio, its interval and the p-value, or NaN where the fit has no finite optimum."""
    from scipy.stats import norm

    scored = ~np.isnan(scores)
    times, events, scores = times[scored], events[scored], scores[scored]
    if not events.any() or np.ptp(scores) == 0:
        return (np.nan,) * 4
    slope, error = fit_cox(times, events, (scores - scores.mean()) / scores.std(ddof=1))
    margin = norm.isf(0.025) * error
    with np.errstate(over="ignore"):
        return (*np.exp([slope, slope - margin, slope + margin]), 2 * norm.sf(abs(slope) / error))
