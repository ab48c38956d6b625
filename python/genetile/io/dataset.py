"""What reading a file returns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from .._declared_scale import LARGEST_LOG
from .._labels import first_labels, list_some
from .._spelling import NAME, spell


@dataclass(frozen=True, eq=False)
class Dataset:
    """An expression matrix, with all else that its file says.

    Examples
    --------
    >>> gt.write(pd.DataFrame({"symbol": ["TP53", "MYC"], "a": [5, 8], "b": [7, 9]}, ["g1", "g2"]), "table.csv")
    >>> data = gt.read_dataset("table.csv")
    >>> list(data.values), list(data.gene_annotations)
    (['a', 'b'], ['symbol'])
    """

    values: pd.DataFrame
    """Genes x samples, as float64 with NaN for missing. Ids are text."""
    sample_annotations: pd.DataFrame
    """One row for each sample, and perhaps no columns."""
    gene_annotations: pd.DataFrame
    """One row for each gene, and perhaps no columns."""
    notes: tuple[str, ...]
    """What was taken, left out or assumed."""
    format: str
    paths: tuple[Path, ...] = ()
    """The files that were read."""
    scale: str | None = None
    """What the file states about its values: "counts", "linear", "log2", "ln" or "log10"."""

    def __repr__(self) -> str:
        n_genes, n_samples = self.values.shape
        return "\n".join(
            [f"{n_genes} genes x {n_samples} samples ({self.format})", first_labels(*self.values.axes), *self.notes]
        )

    def noting(self, *notes: str) -> "Dataset":
        """Return the dataset with more notes."""
        return replace(self, notes=(*self.notes, *notes))

    def declaring(self, scale: str | None) -> "Dataset":
        """Return the dataset with the scale that its file states, unless someone has since transformed the values."""
        if scale is None:
            return self
        values = self.values.to_numpy()
        low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
        is_as_written = values.shape[1] == 1  # a program's own file for one sample
        could_be_logs = not high > LARGEST_LOG
        fits = {
            "counts": low >= 0 and (is_as_written or not could_be_logs),
            "linear": is_as_written or not could_be_logs,
        }
        return replace(self, scale=scale) if fits.get(scale, could_be_logs) else self


def counted(count: object, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def choice_notes(option: str, chosen: str, choices: Iterable[str]) -> tuple[str, ...]:
    """Say which of a file's matrices was read, if it has others."""
    others = [name for name in choices if name != chosen]
    note = f"The {option} {chosen!r} was read; {spell(option, NAME)} picks another: {list_some(others, 20)}."
    return (note,) if others else ()
