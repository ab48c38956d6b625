"""What `Analysis.predict` returns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from .._core.signature import is_assigned
from .._types import FilePath
from . import _operations
from .brief import brief_p_value


@dataclass(frozen=True, eq=False, kw_only=True)
class Prediction:
    """New samples, compared with the biclusters of an analysis.

    Examples
    --------
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> result = gt.analyze(2 ** (logs + 10))
    >>> new = result.predict(2 ** (logs[:, [0, 39]] + 10))
    >>> new.sample_mask.tolist()
    [[True, False]]
    """

    scores: pd.DataFrame
    """New samples x biclusters. A typical fitted member scores 1, and a typical other sample 0. A score is missing
    where the sample has too few of the bicluster's genes."""
    replication: pd.DataFrame
    """A row for each bicluster: whether its genes move together in the new samples, against matched random genes."""
    factors: pd.Series | None = None
    """Each new sample's divisor, or None if they were not normalized."""
    notes: tuple[str, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    """The ``scale``, ``normalize`` and ``platform`` that were taken."""
    source: dict[str, Any] = field(default_factory=dict)
    """As for an `Analysis`, with the checksum of the fitted matrix as ``fitted_sha256``."""

    @property
    def sample_mask(self) -> np.ndarray:
        """Boolean, biclusters x new samples: those that score over 0.5."""
        return is_assigned(self.scores.to_numpy().T)

    def members(self) -> pd.DataFrame:
        """One row for each sample that is assigned to each bicluster, with its score."""
        columns, rows = self.sample_mask.nonzero()
        return pd.DataFrame(
            {
                "bicluster": self.scores.columns[columns],
                "axis": "sample",
                "id": self.scores.index.to_flat_index()[rows],
                "score": self.scores.to_numpy()[rows, columns],
            }
        )

    def save(self, folder: FilePath, *, format: str = "tsv") -> None:
        """Write the tables, in place of any earlier prediction in `folder`. A saved analysis is never replaced."""
        _operations.save_prediction(self, folder, format=format)

    def __repr__(self) -> str:
        lines = [f"Scores of {self.scores.shape[0]} new samples for {self.scores.shape[1]} biclusters"]
        if len(self.replication):
            table = self.replication.drop(columns=["z_score", "p_value"]).dropna(axis="columns", how="all")
            if "p_adjusted" in table:
                table["p_adjusted"] = table["p_adjusted"].map(brief_p_value, na_action="ignore")
            lines += ["", table.reset_index().to_string(index=False, max_rows=10, float_format="{:.2g}".format)]
        return "\n".join([*lines, "", *(f"- {note}" for note in self.notes)])
