"""The kinds of argument that several public functions take.

Protocols stand for the classes of libraries that are optional or slow to import, and for those of higher layers.
"""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ._matrix import Matrix


class SparseMatrix(Protocol):
    """A sparse array or matrix of SciPy."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def T(self) -> "SparseMatrix": ...
    def sum(self, axis: int) -> np.ndarray: ...
    def toarray(self) -> np.ndarray: ...


class AnnData(Protocol):
    """An ``anndata.AnnData``, which is samples x genes."""

    @property
    def obs_names(self) -> pd.Index: ...
    @property
    def var_names(self) -> pd.Index: ...
    @property
    def shape(self) -> tuple[int, int]: ...


class AnnotatedMatrix(Protocol):
    """A `Dataset`, as `read_dataset` returns it."""

    @property
    def values(self) -> pd.DataFrame: ...
    @property
    def sample_annotations(self) -> pd.DataFrame: ...


class ParsedGeneSets(Protocol):
    """`GeneSets`, as `read_gene_sets` returns them."""

    @property
    def members(self) -> Mapping[str, Collection[Hashable]]: ...


class Executor(Protocol):
    """A ``dask.distributed.Client``."""

    def nthreads(self) -> Mapping[str, int]: ...


FilePath: TypeAlias = str | PathLike[str]

MatrixLike: TypeAlias = pd.DataFrame | ArrayLike | SparseMatrix | AnnData | Matrix
"""Genes x samples, except for an AnnData."""

SampleTable: TypeAlias = pd.DataFrame | pd.Series
"""Annotations, with a row for each sample."""

SurvivalColumns: TypeAlias = str | Sequence[str]
"""The names of the time and the event, as a pair or with a comma between them."""

GeneIds: TypeAlias = Mapping[Any, Hashable] | pd.Series
"""From the matrix's row labels to other ids or names."""

GeneSetsLike: TypeAlias = FilePath | Mapping[str, Iterable[Hashable]] | ParsedGeneSets

Edges: TypeAlias = FilePath | pd.DataFrame | Iterable[tuple[Hashable, Hashable]]
