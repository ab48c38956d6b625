"""What `centralize` returns."""

from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from .._progress import Progress
from .._types import FilePath, MatrixLike, SparseMatrix
from . import _operations


@dataclass(frozen=True, repr=False, eq=False)
class Centralization:
    """One factor per sample. **Divide** by it: a sample that is twice as bright has twice the factor.

    Attributes
    ----------
    normalized
        Genes x samples, on the input's scale, with the factors taken out. A DataFrame, array or sparse array, like
        the input.
    samples
        A row per sample: ``factor``, ``standard_error`` (of its log2), ``n_genes`` with a usable value, ``n_pairs``,
        ``spread`` (typical SD of the log2 ratios in its pairs), ``misfit`` (typical size of their residuals) and
        ``poor_fit``.
    pairs
        A row per pair compared: ``sample_a``, ``sample_b``, ``log2_ratio`` (of a to b), ``variance`` (of one gene's
        log2 ratio), ``n_genes`` and ``residual``.
    genes
        A row per gene, with its ``weight``: from 0 to 1, how far it was trusted to be unchanged.
    scale
        ``"counts"``, ``"linear"``, ``"log2"``, ``"ln"`` or ``"log10"``.
    options
        Those of the call, as JSON values.
    notes
        Sentences on what was assumed, and on what deserves a look.
    labelled
        Whether the input had labels. Without them, `factors` and `standard_errors` are arrays.
    skipped
        Whether the values were normalized already, and so were left as they are.
    log1p_of
        ``"counts"`` or ``"linear"`` if the values are ``log(1 + x)``. `normalized` is then ``log(1 + x / factor)``.

    Examples
    --------
    >>> X = pd.DataFrame({"a": [100.0, 200.0, 300.0], "b": [400.0, 800.0, 1200.0]})
    >>> fit = gt.centralize(X, scale="linear")
    >>> fit.factors.round(2).to_dict()
    {'a': 0.5, 'b': 2.0}
    >>> fit.normalized.round().loc[0].to_dict()
    {'a': 200.0, 'b': 200.0}
    """

    normalized: pd.DataFrame | np.ndarray | SparseMatrix
    samples: pd.DataFrame
    pairs: pd.DataFrame
    genes: pd.DataFrame
    scale: str
    options: dict[str, Any]
    notes: tuple[str, ...]
    labelled: bool = True
    skipped: bool = False
    log1p_of: str | None = None

    @property
    def factors(self) -> pd.Series | np.ndarray:
        """Divisors on the linear scale, with geometric mean 1, like DESeq2's size factors."""
        return self._per_sample("factor")

    @property
    def standard_errors(self) -> pd.Series | np.ndarray:
        """Of ``log2(factors)``."""
        return self._per_sample("standard_error")

    def edger_factors(self) -> pd.Series | np.ndarray:
        """Return edgeR's ``norm.factors``, which leave out the library size: factor / total, with geometric mean 1."""
        if self.scale not in ("counts", "linear"):
            raise ValueError(f"edgeR takes counts, but these factors are for {self.scale} values")
        values = self.normalized.to_numpy() if isinstance(self.normalized, pd.DataFrame) else self.normalized
        totals = values.sum(axis=0)
        if not np.all(totals > 0):
            raise ValueError("edgeR takes counts, with no missing or negative values")
        factors = np.exp(np.log(totals).mean()) / totals
        return pd.Series(factors, index=self.samples.index, name="norm.factors") if self.labelled else factors

    def place(self, X: MatrixLike, *, n_threads: int | None = None, progress: Progress = False) -> "Centralization":
        """Put new samples (genes x samples, or one Series) on this scale. The fitted factors do not change.

        Each is placed by itself, so the new factors need not have geometric mean 1. Genes are matched by label, or
        by position if either matrix has none. In the result's `pairs`, ``sample_b`` is a fitted sample.

        Returns
        -------
        Centralization
            The factors and the normalized values of the new samples alone.

        Examples
        --------
        >>> X = pd.DataFrame({"a": [100.0, 200.0, 300.0], "b": [400.0, 800.0, 1200.0]})
        >>> fit = gt.centralize(X, scale="linear")
        >>> fit.place(X[["b"]] * 2).factors.round(2).tolist()
        [4.0]
        """
        return _operations.place(self, X, n_threads, progress)

    def to_frame(self) -> pd.DataFrame:
        """Return a copy of `samples`."""
        return self.samples.rename_axis("sample").copy()

    def save(self, folder: FilePath) -> None:
        """Write the tables into a folder, from which `genetile.load` reads them back."""
        _operations.save_part(self, folder)

    def __repr__(self) -> str:
        return "\n  ".join([self._headline(), *self.notes])

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(max_rows=20, float_format="{:.3g}".format)
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return f"<p><b>{escape(self._headline())}</b></p>{table}{notes}"

    def _headline(self) -> str:
        factors = self.samples["factor"]
        return (
            f"Centralization of {len(self.genes)} genes x {len(factors)} samples ({self.scale}, "
            f"{self.options['estimator']}): divide by factors from {factors.min():.3g} to {factors.max():.3g}"
        )

    def _per_sample(self, column: str) -> pd.Series | np.ndarray:
        return self.samples[column].copy() if self.labelled else self.samples[column].to_numpy(copy=True)
