"""The algorithms of Liu and Wang (2007), as published."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from .._core import Model
from .._core import msbe as core
from .._labels import make_unique, positions_of
from .._matrix import as_matrix
from .._options import one_of, real_number, whole_number
from .._progress import Progress, Report
from .._spelling import spell
from .._types import Executor, FilePath, MatrixLike
from ..execution.driver import run_job, seed_for
from ..results import Bicluster, Biclusters
from .assemble import Unlabelled, assemble, label
from .limits import NO_LIMIT, as_searchable

References = int | Iterable[Hashable] | str | None


def similarity(
    X: MatrixLike,
    gene: Hashable,
    sample: Hashable | None = None,
    *,
    alpha: float = 0.4,
    beta: float = 0.5,
    direction: str = "both",
) -> pd.DataFrame | np.ndarray:
    """Return how close each cell of `X` (genes x samples) is to the reference `gene`: Equation 1 of Liu and Wang.

    With a reference `sample`, each gene is first shifted to meet the reference gene there, as in the additive model.
    Both are labels or positions, and the options are those of `msbe`.

    Returns
    -------
    DataFrame or ndarray
        Genes x samples, with labels if `X` has them.

    Examples
    --------
    >>> gt.similarity([[1, 2], [1, 2], [1, 8]], gene=0).tolist()
    [[1.5, 1.5], [1.5, 1.5], [1.5, 0.0]]
    """
    options = _similarity_options(alpha, beta, direction)
    matrix = as_searchable(X)
    row = int(positions_of([gene], matrix.genes, "gene")[0])
    column = None if sample is None else int(positions_of([sample], matrix.samples, "sample")[0])
    cells = core.similarity(matrix.values, row, column, options).reshape(matrix.values.shape)
    return pd.DataFrame(cells, index=matrix.genes, columns=matrix.samples, copy=False) if matrix.labelled else cells


def msb(S: MatrixLike, gamma: float | None = None) -> Bicluster | None:
    """Return the maximum similarity bicluster of `S`, a genes x samples matrix of non-negative similarities.

    Its score, the least sum of any of its rows and columns, is the highest possible. With `gamma` this is gamma-MSB:
    the best bicluster met whose mean similarity is at least `gamma`, or None if there is none. A member's strength is
    its mean over the largest similarity in `S`.

    Returns
    -------
    Bicluster or None
        None only if no bicluster reaches `gamma`.

    Examples
    --------
    >>> best = gt.msb([[1, 1, 0], [1, 1, 0], [0, 0, 1]])
    >>> best.shape, best.score
    ((2, 2), 2.0)
    """
    least_mean = 0.0 if gamma is None else real_number("gamma", gamma)
    matrix = as_matrix(S)
    if not matrix.values.min() >= 0:
        row, column = np.argwhere(~(matrix.values >= 0))[0]
        raise ValueError(
            f"the similarity of gene {str(matrix.genes[row])!r} in sample {str(matrix.samples[column])!r} is "
            f"{matrix.values[row, column]}, but none may be negative or missing"
        )
    if (tile := core.msb(matrix.values, least_mean)) is None:
        return None
    found = _unlabelled(tile, full_similarity=matrix.values.max() or 1.0)
    return label(found, 1, make_unique(matrix.genes), make_unique(matrix.samples))


def msbe(
    X: MatrixLike,
    *,
    model: str = "additive",
    reference_genes: References = 300,
    reference_samples: References = 40,
    alpha: float = 0.4,
    beta: float = 0.5,
    gamma: float = 1.2,
    gamma_e: float | None = None,
    direction: str = "both",
    max_overlap: float = 0.25,
    max_biclusters: int | None = 100,
    seed: int | None = None,
    n_threads: int | None = None,
    progress: Progress = False,
    executor: Executor | None = None,
    checkpoint: FilePath | None = None,
) -> Biclusters:
    """Find biclusters in `X` (genes x samples, on a log scale) by Liu and Wang's MSBE, largest first.

    This is the paper's algorithm, which reports biclusters even in pure noise; `bicluster` tests what it finds.

    Parameters
    ----------
    model
        ``"additive"``: genes follow one profile, each at its own level. ``"constant"``: all at the same level.
    reference_genes, reference_samples
        A count to draw at random (all, if the matrix has no more), a list of labels or positions, or None for all.
        Each gene is tried with each sample. The constant model needs no sample.
    alpha, beta
        A cell within `alpha` times the mean distance of the reference gene scores from `beta` to ``1 + beta``.
        Any other cell, or a missing one, scores 0.
    gamma, gamma_e
        The least mean similarity of a bicluster, and of each gene that is then added to it (by default `gamma`).
    direction
        ``"up"`` lets only values above 0 score, and ``"down"`` only those below.
    max_overlap
        A bicluster is dropped if over this share of its cells lies in one that ranks higher.
    max_biclusters
        None keeps all.
    seed
        Decides the draw. If None, one is drawn, and the result records it.
    n_threads
        By default, the CPUs that this process may use. With an `executor`, the threads of each task: by default 1.
    progress
        True for a bar, or a function of ``(phase, done, total)``.
    executor
        A ``dask.distributed.Client`` to spread the references over.
    checkpoint
        A folder that keeps the work done, so that the same call can resume after a kill.

    Returns
    -------
    Biclusters
        Largest first. The statistics of each are its mean similarity and its reference.

    Examples
    --------
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> gt.match_score(truth, gt.msbe(logs, seed=0)) > 0.9
    True
    """
    matrix = as_searchable(X)
    additive = one_of("model", model, ("additive", "constant")) == "additive"
    options = {
        "model": model,
        "reference_genes": _references(reference_genes, matrix.genes, "gene"),
        "reference_samples": _references(reference_samples, matrix.samples, "sample") if additive else None,
        "alpha": real_number("alpha", alpha),
        "beta": real_number("beta", beta),
        "gamma": real_number("gamma", gamma),
        "gamma_e": real_number("gamma_e", gamma if gamma_e is None else gamma_e),
        "direction": direction,
        "max_overlap": real_number("max_overlap", max_overlap),
        "max_biclusters": None if max_biclusters is None else whole_number("max_biclusters", max_biclusters, least=1),
        "seed": seed_for(seed, checkpoint),
    }
    tiles = run_job(
        "msbe",
        _make_job,
        matrix.values,
        options,
        n_threads=n_threads,
        progress=progress,
        executor=executor,
        checkpoint=checkpoint,
    )
    genes, samples = make_unique(matrix.genes), make_unique(matrix.samples)
    found = [_unlabelled(tile, 1 + float(beta), **_name_reference(tile, genes, samples)) for tile in tiles]
    notes = () if found else [_why_empty(options)]
    return assemble(found, matrix, method="msbe", options=options, notes=notes, n_threads=n_threads)


def _make_job(values: np.ndarray, options: Mapping[str, Any], n_threads: int, report: Report | None) -> core.Job:
    def references(choice: int | list[int] | None) -> core.Drawn | list[int]:
        return choice if isinstance(choice, list) else core.Drawn(choice or NO_LIMIT)

    core_options = core.Options(
        model=Model[options["model"]],
        reference_genes=references(options["reference_genes"]),
        reference_samples=references(options["reference_samples"]),
        similarity=_similarity_options(options["alpha"], options["beta"], options["direction"]),
        gamma=options["gamma"],
        gamma_e=options["gamma_e"],
        max_overlap=options["max_overlap"],
        max_biclusters=options["max_biclusters"] or NO_LIMIT,
        seed=options["seed"],
    )
    return core.Job(values, core_options, n_threads, report)


def _similarity_options(alpha: float, beta: float, direction: str) -> core.SimilarityOptions:
    which = core.Direction[one_of("direction", direction, core.Direction.__members__)]
    return core.SimilarityOptions(real_number("alpha", alpha), real_number("beta", beta), which)


def _references(choice: References, labels: pd.Index, kind: str) -> int | list[int] | None:
    if choice is None:
        return None
    if isinstance(choice, Number):
        return whole_number(f"reference_{kind}s", choice, least=1)
    positions = sorted(set(positions_of(choice, labels, kind).tolist()))
    if not positions:
        raise ValueError(f"reference_{kind}s is empty; give a count, some {kind}s, or None for all")
    return positions


def _unlabelled(tile: core.SimilarTile, full_similarity: float, **statistics: Any) -> Unlabelled:
    gene_strength = np.minimum(tile.gene_means / full_similarity, 1)
    sample_strength = np.minimum(tile.sample_means / full_similarity, 1)
    statistics = {"mean_similarity": tile.mean_similarity, **statistics}
    return Unlabelled(tile.genes, tile.samples, tile.score, gene_strength, sample_strength, statistics)


def _name_reference(tile: core.Bicluster, genes: pd.Index, samples: pd.Index) -> dict[str, int | str]:
    def plain(name: Hashable) -> int | str:
        return int(name) if isinstance(name, int | np.integer) else str(name)

    names = {"reference_gene": plain(genes[tile.reference_gene])}
    if tile.reference_sample is not None:
        names["reference_sample"] = plain(samples[tile.reference_sample])
    return names


def _why_empty(options: Mapping[str, Any]) -> str:
    one_sided = "" if options["direction"] == "both" else f", or not {options['direction']}-regulated"
    return (
        f"No reference gave a bicluster with a mean similarity of at least gamma = {options['gamma']:g}: their values "
        f"may be missing{one_sided}. Try more references, a lower {spell('gamma')} or a higher {spell('alpha')}."
    )
