"""Kaplan-Meier curves of a bicluster's samples and of the others."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .._types import SurvivalColumns
from ..interpretation.annotations import join_annotations
from ..interpretation.ids import require_biclusters
from ..interpretation.outcomes import Outcomes, read_outcomes
from ..interpretation.survival import log_rank, survival_curve
from ..results import Bicluster, Biclusters
from . import style


@dataclass(frozen=True)
class Curve:
    """From each of `times` to the next, this share of the samples has had no event."""

    label: str
    color: str
    times: np.ndarray
    shares: np.ndarray
    censored: np.ndarray
    """Whether a sample was censored at the time."""


def kaplan_meier(
    found: Biclusters, rank: int, annotations: pd.DataFrame, survival: SurvivalColumns, *, ax: Axes | None = None
) -> Axes:
    """Draw the survival of the samples of bicluster `rank`, and of the others. A tick marks a censored time.

    `annotations` is indexed by sample, and `survival` names its columns of the time and the event.

    Returns
    -------
    Axes
        The axes that were drawn on: `ax`, or else those of a new figure.

    Examples
    --------
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> found = gt.bicluster(logs)
    >>> sheet = pd.DataFrame({"months": range(1, 41), "died": [1, 1, 1, 0] * 10})
    >>> gt.plot.kaplan_meier(found, 1, sheet, ("months", "died")).figure.savefig("survival.pdf")
    """
    require_biclusters(found)
    bicluster = next((item for item in found if item.rank == rank), None)
    if bicluster is None:
        raise ValueError(f"there is no bicluster of rank {rank!r}; the first has rank 1")
    outcomes = read_outcomes(join_annotations(annotations, found.samples)[0], survival)
    ax = style.axes_or_new(ax, 4, 3)
    entries = []
    for curve in curves_of(bicluster, outcomes):
        (line,) = ax.step(curve.times, curve.shares, where="post", color=curve.color, lw=1.3)
        ax.plot(curve.times[curve.censored], curve.shares[curve.censored], "|", color=curve.color, ms=5)
        entries.append((line, curve.label))
    ax.set(xlim=(0, None), ylim=(0, 1.03), ylabel="Share with no event")
    ax.set_xlabel(style.shortened(outcomes.names[0]), parse_math=False, usetex=False)
    _, p_value = log_rank(outcomes.times, outcomes.events, _inside(bicluster, outcomes))
    style.set_title(
        ax, f"Bicluster {rank}" + ("" if np.isnan(p_value) else f": log-rank p = {p_value:.2g}, unadjusted")
    )
    style.add_legend(ax, entries, loc="best")
    return ax


def curves_of(bicluster: Bicluster, outcomes: Outcomes) -> list[Curve]:
    inside, curves = _inside(bicluster, outcomes), []
    for part, label, color in ((inside, "In the bicluster", style.PURPLE), (~inside, "Others", style.GREY)):
        times, events = outcomes.times[part], outcomes.events[part]
        if len(times):
            steps, shares = survival_curve(times, events)
            censored = np.r_[False, np.isin(steps, times[~events])]
            curves.append(Curve(f"{label} ({len(times)})", color, np.r_[0, steps], np.r_[1, shares], censored))
    return curves


def _inside(bicluster: Bicluster, outcomes: Outcomes) -> np.ndarray:
    mask = np.isin(np.arange(len(outcomes.known)), bicluster.sample_positions)
    return outcomes.members(mask[None]).ravel()
