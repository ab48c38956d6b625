"""From the positions that the core returns to labelled results."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._core.signature import fit_and_score
from .._gene_levels import gene_levels
from .._labels import make_unique
from .._matrix import Matrix
from .._options import resolve_threads
from ..results import Bicluster, Biclusters


class Unlabelled(NamedTuple):
    """A bicluster by position. Slopes default to 1."""

    genes: np.ndarray
    samples: np.ndarray
    score: float
    gene_strength: np.ndarray
    sample_strength: np.ndarray
    statistics: dict[str, Any]
    gene_slopes: np.ndarray | None = None


def assemble(
    found: Sequence[Unlabelled],
    matrix: Matrix,
    *,
    method: str,
    options: dict[str, Any],
    notes: Iterable[str],
    n_threads: int | None,
) -> Biclusters:
    """Label the biclusters, rank them in the order given, and score every sample for each."""
    genes, samples = make_unique(matrix.genes), make_unique(matrix.samples)
    threads = resolve_threads(n_threads)
    signatures, scores = fit_and_score(matrix.values, [(item.genes, item.samples) for item in found], threads)
    items = tuple(
        replace(label(item, k + 1, genes, samples), gene_effects=signature.effects, scores=own)
        for k, (item, signature, own) in enumerate(
            zip(found, signatures, scores.reshape(-1, len(samples)), strict=True)
        )
    )
    return Biclusters(items, genes, samples, method, options, tuple(notes), gene_levels(matrix.values, n_threads))


def label(item: Unlabelled, rank: int, genes: pd.Index, samples: pd.Index) -> Bicluster:
    gene_positions, sample_positions = item.genes.astype(np.intp), item.samples.astype(np.intp)
    return Bicluster(
        rank=rank,
        genes=genes[gene_positions],
        samples=samples[sample_positions],
        gene_positions=gene_positions,
        sample_positions=sample_positions,
        score=item.score,
        gene_strength=item.gene_strength,
        sample_strength=item.sample_strength,
        gene_slopes=np.ones(len(gene_positions)) if item.gene_slopes is None else item.gene_slopes,
        statistics=item.statistics,
    )
