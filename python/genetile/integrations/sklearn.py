"""The scikit-learn classes. As everywhere in scikit-learn, X is samples x genes."""

from collections.abc import Hashable, Iterable
from numbers import Integral
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from scipy import sparse

from .._checksum import sample_checksum
from .._core.signature import fit_and_score, score_samples
from .._extras import import_extra
from .._matrix import Matrix, as_matrix
from .._options import resolve_threads
from .._types import MatrixLike, SparseMatrix
from ..biclustering.search import bicluster
from ..normalization import centralize
from ..normalization.core_adapter import apply_factors

import_extra("sklearn", extra="sklearn", purpose="using the scikit-learn classes")

from sklearn.base import (  # noqa: E402
    BaseEstimator,
    BiclusterMixin,
    ClassNamePrefixFeaturesOutMixin,
    OneToOneFeatureMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data  # noqa: E402


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """Takes sparse input and missing values."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _validated(self, X: MatrixLike, **checks: Any) -> Any:
        return validate_data(self, X, accept_sparse="csr", dtype=np.float64, ensure_all_finite="allow-nan", **checks)

    def _genes_by_samples(self, values: Any, given: object) -> Any:
        """Transpose, and put back the labels that validation took off."""
        if not isinstance(given, pd.DataFrame) or sparse.issparse(values):
            return values.T
        return pd.DataFrame(values.T, index=given.columns, columns=given.index, copy=False)


class Centralizer(OneToOneFeatureMixin, TransformerMixin, _Estimator):  # type: ignore[misc]
    """Put samples (rows) on one scale. The parameters are those of `genetile.centralize`.

    `transform` places each sample on the scale of the fitted ones, independently of the others, so that nothing
    leaks from a test set. A sample that was fitted keeps its fitted factor.

    Attributes
    ----------
    factors_
        The divisor of each fitted sample.
    centralization_
        The whole result, with genes as rows.

    Examples
    --------
    >>> samples = np.array([[100.0, 200, 300], [400, 800, 1200]])
    >>> gt.Centralizer(scale="linear").fit_transform(samples).round()
    array([[200., 400., 600.],
           [200., 400., 600.]])
    """

    def __init__(
        self,
        *,
        scale: str = "auto",
        estimator: str = "mode",
        bounds: tuple[float | None, float | None] | None = None,
        control_genes: Iterable[Hashable] | None = None,
        trim: float = 0.25,
        full_likelihood: bool = False,
        min_shared_genes: int | None = None,
        partners: int | str | None = None,
        n_threads: int | None = None,
    ) -> None:
        self.scale = scale
        self.estimator = estimator
        self.bounds = bounds
        self.control_genes = control_genes
        self.trim = trim
        self.full_likelihood = full_likelihood
        self.min_shared_genes = min_shared_genes
        self.partners = partners
        self.n_threads = n_threads

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Estimate a factor for each row of X, which is samples x genes."""
        values = self._validated(X, ensure_min_samples=2)
        self.centralization_ = centralize(self._genes_by_samples(values, X), **self.get_params(deep=False))
        self.factors_ = np.asarray(self.centralization_.factors)
        self._fitted_factors = dict(zip(_checksums(as_matrix(values.T, keep_sparse=True)), self.factors_, strict=True))
        return self

    def transform(self, X: MatrixLike) -> np.ndarray | SparseMatrix:
        """Return X, which is samples x genes, with each sample's factor taken out."""
        check_is_fitted(self)
        values = self._validated(X, reset=False)
        matrix = as_matrix(values.T, keep_sparse=True)
        factors = np.array([self._fitted_factors.get(key, np.nan) for key in _checksums(matrix)])
        if (new := np.flatnonzero(np.isnan(factors))).size:
            given = X.iloc[new] if isinstance(X, pd.DataFrame) else None
            placed = self.centralization_.place(self._genes_by_samples(values[new], given), n_threads=self.n_threads)
            factors[new] = placed.factors
        fit, threads = self.centralization_, resolve_threads(self.n_threads)
        normalized: np.ndarray | SparseMatrix = apply_factors(matrix, factors, fit.scale, fit.log1p_of, threads, None).T
        return normalized


def _checksums(matrix: Matrix) -> list[bytes]:
    return [sample_checksum(matrix.values, sample) for sample in range(len(matrix.samples))]


class Biclusterer(ClassNamePrefixFeaturesOutMixin, BiclusterMixin, TransformerMixin, _Estimator):  # type: ignore[misc]
    """Find biclusters in log values. The parameters are those of `genetile.bicluster`, with `random_state` as its seed.

    Attributes
    ----------
    rows_
        Boolean, biclusters x samples.
    columns_
        Boolean, biclusters x genes.
    result_
        The `Biclusters`, with scores and strengths.

    Examples
    --------
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> gt.Biclusterer(random_state=0).fit(logs.T).get_shape(0)
    (12, 20)
    """

    def __init__(
        self,
        *,
        model: str = "additive",
        min_genes: int | None = None,
        min_samples: int | None = None,
        around: Iterable[Hashable] | Hashable | None = None,
        significance: float = 0.05,
        max_overlap: float = 0.5,
        max_biclusters: int | None = 100,
        random_state: int | np.random.RandomState | None = None,
        n_threads: int | None = None,
    ) -> None:
        self.model = model
        self.min_genes = min_genes
        self.min_samples = min_samples
        self.around = around
        self.significance = significance
        self.max_overlap = max_overlap
        self.max_biclusters = max_biclusters
        self.random_state = random_state
        self.n_threads = n_threads

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Search X, which is samples x genes."""
        values = self._validated(X, ensure_min_samples=2, ensure_min_features=2)
        options = self.get_params(deep=False)
        seed = options.pop("random_state")
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        self.result_ = bicluster(self._genes_by_samples(values, X), seed=seed, **options)
        self.rows_, self.columns_ = self.result_.sample_mask, self.result_.gene_mask
        members = [(item.gene_positions, item.sample_positions) for item in self.result_]
        fitted = as_matrix(values.T, keep_sparse=True).values
        self._signatures = fit_and_score(fitted, members, resolve_threads(self.n_threads))[0]
        self._n_features_out = len(members)
        return self

    def transform(self, X: MatrixLike) -> np.ndarray:
        """Return samples x biclusters: the scores of the rows of X, which are on the scale of the fitted ones."""
        check_is_fitted(self)
        values = as_matrix(self._validated(X, reset=False).T, keep_sparse=True).values
        scores = score_samples(values, self._signatures, resolve_threads(self.n_threads))
        return scores.reshape(self._n_features_out, values.shape[1]).T

    def get_submatrix(self, i: int, data: MatrixLike) -> pd.DataFrame | np.ndarray | SparseMatrix:
        """Return the samples x genes of `data` that are in bicluster `i`, with their labels and missing values."""
        indices: tuple[np.ndarray, np.ndarray] = self.get_indices(i)
        if isinstance(data, pd.DataFrame):
            return data.iloc[indices]
        cells = cast(Any, data).tocsr() if sparse.issparse(data) else np.asarray(data)
        return cast(np.ndarray | SparseMatrix, cells[np.ix_(*indices)])
